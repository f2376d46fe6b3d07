// RocksDB's settings for each table.
#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include <rocksdb/compaction_filter.h>
#include <rocksdb/db.h>
#include <rocksdb/options.h>

#include "terse/base/clock.h"
#include "terse/store/log_entry.h"
#include "terse/store/options.h"

namespace terse::store {

// Lets compactions drop trimmed log entries. A range deletion would overlap every file of the log,
// and have them all rewritten.
class LogFilter final : public rocksdb::CompactionFilter {
 public:
  void DropThrough(LogIndex last) { last_ = last; }

  const char* Name() const override { return "terse.Log"; }
  bool Filter(int level, const rocksdb::Slice& key, const rocksdb::Slice& value,
              std::string* new_value, bool* changed) const override;

 private:
  std::atomic<LogIndex> last_ = 0;
};

struct Tuning {
  Tuning(const Options& options, const Clock& clock);

  std::shared_ptr<rocksdb::Cache> cache;
  std::unique_ptr<rocksdb::CompactionFilter> expiry_filter;
  std::unique_ptr<LogFilter> log_filter = std::make_unique<LogFilter>();
  rocksdb::DBOptions database;
  std::vector<rocksdb::ColumnFamilyDescriptor> tables;  // By Table.
};

}  // namespace terse::store
