#include "store/tuning.h"

#include <array>
#include <cstdarg>
#include <cstdio>

#include <rocksdb/cache.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/slice_transform.h>
#include <rocksdb/table.h>
#include <rocksdb/utilities/table_properties_collectors.h>

#include "terse/base/bytes.h"
#include "terse/base/log.h"
#include "terse/base/threads.h"
#include "terse/store/reader.h"

namespace terse::store {
namespace {

// Files older than this are compacted, which purges what they overwrite and what has expired.
constexpr std::chrono::seconds kPurgeAge = std::chrono::days(5);

// RocksDB's warnings are routine, and its errors reach the log again as failed calls.
class DebugLogger final : public rocksdb::Logger {
 public:
  DebugLogger() : Logger(rocksdb::InfoLogLevel::WARN_LEVEL) {}

  using Logger::Logv;
  void LogHeader(const char* /*format*/, va_list /*arguments*/) override {}
  [[gnu::format(printf, 2, 0)]] void Logv(const char* format, va_list arguments) override {
    std::array<char, 512> line{};
    if (vsnprintf(line.data(), line.size(), format, arguments) < 0) return;
    Log(LogLevel::kDebug, StrFormat("rocksdb: %s", line.data()));
  }
};

// Groups keys for insertion by hint. RocksDB 7.8 would use a group's hint for a range deletion too,
// which lives in another skip list, and corrupt both. Those begin at one byte, so that has no
// group.
class FirstByte final : public rocksdb::SliceTransform {
 public:
  const char* Name() const override { return "terse.FirstByte"; }
  bool InDomain(const rocksdb::Slice& key) const override { return key.size() > 1; }
  rocksdb::Slice Transform(const rocksdb::Slice& key) const override { return {key.data(), 1}; }
};

class ExpiryFilter final : public rocksdb::CompactionFilter {
 public:
  explicit ExpiryFilter(const Clock& clock) : clock_(clock) {}

  const char* Name() const override { return "terse.Expiry"; }
  bool Filter(int /*level*/, const rocksdb::Slice& /*key*/, const rocksdb::Slice& value,
              std::string* /*new_value*/, bool* /*changed*/) const override {
    const std::optional<Record> record = Record::Decode(value.ToString());
    return record && FromUnixMillis(record->GetNumber(kExpiryTag)) <= clock_.Now();
  }

 private:
  const Clock& clock_;
};

// Indexes and filters live in the cache, in small parts, so that neither memory nor the time to
// open grows with the data.
rocksdb::BlockBasedTableOptions Blocks(const std::shared_ptr<rocksdb::Cache>& cache) {
  rocksdb::BlockBasedTableOptions blocks;
  blocks.block_cache = cache;
  blocks.cache_index_and_filter_blocks = true;
  blocks.index_type = rocksdb::BlockBasedTableOptions::kTwoLevelIndexSearch;
  blocks.metadata_block_size = 16 * kKiB;
  blocks.metadata_cache_options.partition_pinning = rocksdb::PinningTier::kFlushedAndSimilar;
  blocks.checksum = rocksdb::kXXH3;
  blocks.format_version = 5;
  blocks.block_restart_interval = 32;
  return blocks;
}

rocksdb::ColumnFamilyOptions BaseTable(const Options& options,
                                       const rocksdb::BlockBasedTableOptions& blocks) {
  rocksdb::ColumnFamilyOptions table;
  table.table_factory.reset(rocksdb::NewBlockBasedTableFactory(blocks));
  table.write_buffer_size = options.write_buffer_bytes / 4;
  table.max_write_buffer_number = 3;
  table.level_compaction_dynamic_level_bytes = true;
  table.compression = rocksdb::kNoCompression;
  table.bottommost_compression = rocksdb::kZSTD;
  table.bottommost_compression_opts.enabled = true;
  table.bottommost_compression_opts.level = 3;
  table.ttl = kPurgeAge.count();
  // A run of deleted keys slows each scan across it, until it is compacted away.
  table.table_properties_collector_factories.push_back(
      rocksdb::NewCompactOnDeletionCollectorFactory(/*sliding_window_size=*/8192,
                                                    /*deletion_trigger=*/4096));
  return table;
}

// Small, and rewritten often.
rocksdb::ColumnFamilyOptions MetaTable(const Options& options,
                                       const rocksdb::BlockBasedTableOptions& blocks) {
  rocksdb::ColumnFamilyOptions table = BaseTable(options, blocks);
  table.bottommost_compression = rocksdb::kNoCompression;
  return table;
}

rocksdb::ColumnFamilyOptions RecordTable(const Options& options,
                                         const rocksdb::BlockBasedTableOptions& blocks) {
  rocksdb::ColumnFamilyOptions table = BaseTable(options, blocks);
  // Blocks are small, for cheap misses; a dictionary gives back the compression that this costs.
  table.bottommost_compression_opts.max_dict_bytes = 110 * kKiB;
  table.bottommost_compression_opts.zstd_max_train_bytes = 4 * kMiB;
  table.bottommost_compression_opts.max_dict_buffer_bytes = 8 * kMiB;
  return table;
}

// Keys arrive in random order, and a smaller skip list misses the processor's caches less.
rocksdb::ColumnFamilyOptions IndexTable(const Options& options,
                                        const rocksdb::BlockBasedTableOptions& blocks) {
  rocksdb::ColumnFamilyOptions table = BaseTable(options, blocks);
  table.write_buffer_size = options.write_buffer_bytes / 16;
  // A batch is sorted, so each of its keys is near the last one with the same first byte.
  table.memtable_insert_with_hint_prefix_extractor = std::make_shared<FirstByte>();
  table.max_bytes_for_level_base = 4 * table.write_buffer_size;
  table.target_file_size_base = 16 * kMiB;
  return table;
}

rocksdb::ColumnFamilyOptions LookupTable(const Options& options,
                                         rocksdb::BlockBasedTableOptions blocks) {
  blocks.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
  blocks.partition_filters = true;
  blocks.optimize_filters_for_memory = true;
  rocksdb::ColumnFamilyOptions table = IndexTable(options, blocks);
  table.memtable_whole_key_filtering = true;
  table.memtable_prefix_bloom_size_ratio = 0.03;
  return table;
}

// Appended in order and trimmed from the front, so with one compression for all levels its files
// move down without being rewritten.
rocksdb::ColumnFamilyOptions LogTable(const Options& options,
                                      rocksdb::BlockBasedTableOptions blocks) {
  blocks.block_size = 64 * kKiB;
  rocksdb::ColumnFamilyOptions table = BaseTable(options, blocks);
  table.compression = table.bottommost_compression = rocksdb::kLZ4Compression;
  return table;
}

// The same holds for pages, but they are kept for long, so they get the stronger compression.
rocksdb::ColumnFamilyOptions PageTable(const Options& options,
                                       const rocksdb::BlockBasedTableOptions& blocks) {
  rocksdb::ColumnFamilyOptions table = BaseTable(options, blocks);
  table.compression = rocksdb::kZSTD;
  table.compression_opts.level = table.bottommost_compression_opts.level = 1;
  return table;
}

rocksdb::ColumnFamilyOptions Filtered(rocksdb::ColumnFamilyOptions table,
                                      const rocksdb::CompactionFilter& filter) {
  table.compaction_filter = &filter;
  table.periodic_compaction_seconds = kPurgeAge.count();
  return table;
}

rocksdb::DBOptions DatabaseOptions(const Options& options) {
  rocksdb::DBOptions database;
  if (options.env != nullptr) database.env = options.env;
  database.create_if_missing = true;
  database.create_missing_column_families = true;
  database.info_log = std::make_shared<DebugLogger>();
  database.stats_dump_period_sec = 0;
  database.stats_persist_period_sec = 0;
  database.max_background_jobs = static_cast<int>(std::clamp<size_t>(UsableCores() / 2, 2, 8));
  database.db_write_buffer_size = options.write_buffer_bytes;
  database.max_total_wal_size = 2 * options.write_buffer_bytes;
  database.allow_concurrent_memtable_write = false;  // There is one writer.
  database.allow_fallocate = false;                  // Small installations stay small on disk.
  database.bytes_per_sync = kMiB;  // Keeps a compaction's writes from delaying a batch's fsync.
  database.max_open_files = 4096;  // Also makes files open when first read, not at the start.
  database.skip_stats_update_on_db_open = true;
  database.skip_checking_sst_file_sizes_on_db_open = true;
  database.avoid_unnecessary_blocking_io = true;  // A reader never pays for deleting files.
  database.max_bgerror_resume_count = 0;          // Recovery is by reopening: see Ledger.
  return database;
}

}  // namespace

bool LogFilter::Filter(int /*level*/, const rocksdb::Slice& key, const rocksdb::Slice& /*value*/,
                       std::string* /*new_value*/, bool* /*changed*/) const {
  return ByteReader(key.ToStringView()).Fixed64() <= last_;
}

Tuning::Tuning(const Options& options, const Clock& clock)
    : cache(rocksdb::NewLRUCache(options.cache_bytes)),
      expiry_filter(std::make_unique<ExpiryFilter>(clock)),
      database(DatabaseOptions(options)) {
  const rocksdb::BlockBasedTableOptions blocks = Blocks(cache);
  tables = {
      {rocksdb::kDefaultColumnFamilyName, MetaTable(options, blocks)},
      {"records", RecordTable(options, blocks)},
      {"expiring", Filtered(LookupTable(options, blocks), *expiry_filter)},
      {"lookups", LookupTable(options, blocks)},
      {"scans", IndexTable(options, blocks)},
      {"log", Filtered(LogTable(options, blocks), *log_filter)},
      {"clicks", PageTable(options, blocks)},
      {"statistics", PageTable(options, blocks)},
      {"staged", LogTable(options, blocks)},
  };
}

}  // namespace terse::store
