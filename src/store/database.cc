#include "store/database.h"

#include <atomic>
#include <map>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <vector>

#include <rocksdb/convenience.h>
#include <rocksdb/db.h>
#include <rocksdb/listener.h>
#include <rocksdb/write_batch.h>

#include "store/file_guard.h"
#include "store/tuning.h"
#include "terse/base/bytes.h"

namespace terse::store {
namespace {

Status Convert(const rocksdb::Status& status) {
  if (status.ok()) return OkStatus();
  if (status.IsIncomplete()) return {absl::StatusCode::kUnavailable, ""};  // Common: no allocation.
  if (status.IsCorruption()) return Corrupt("the store is damaged: " + status.ToString());
  if (status.IsNoSpace()) return Unavailable("the disk is full");
  return Unavailable(status.ToString());
}

// The first key after all that start with `prefix`; empty if there is none.
std::string EndOfPrefix(std::string prefix) {
  while (!prefix.empty() && prefix.back() == '\xff') prefix.pop_back();
  if (!prefix.empty()) ++prefix.back();
  return prefix;
}

// Of the tables that are ever erased whole, whose keys start with a small u64.
constexpr std::string_view kPastEveryKey = "\xff";

// One opening of the database.
struct Handles {
  ~Handles() {
    for (rocksdb::ColumnFamilyHandle* table : tables) db->DestroyColumnFamilyHandle(table);
  }
  rocksdb::ColumnFamilyHandle* operator[](Table table) const {
    return tables[static_cast<size_t>(table)];
  }

  std::unique_ptr<rocksdb::DB> db;
  std::vector<rocksdb::ColumnFamilyHandle*> tables;
  std::map<uint64_t, rocksdb::ManagedSnapshot> pins;
};

class RocksReader final : public Reader {
 public:
  RocksReader(const Handles& handles, rocksdb::ReadTier tier, const rocksdb::Snapshot* snapshot)
      : handles_(handles) {
    options_.read_tier = tier;
    options_.snapshot = snapshot;
  }

  std::optional<std::string> Get(Table table, std::string_view key) override {
    std::string value;
    rocksdb::Status status = handles_.db->Get(options_, handles_[table], key, &value);
    // Confined to the cache, RocksDB finds every key of a file that it has not opened, and empty.
    if (status.ok() && value.empty() && options_.read_tier == rocksdb::kBlockCacheTier) {
      status = rocksdb::Status::Incomplete();
    }
    if (status.ok()) return value;
    if (!status.IsNotFound()) Fail(Convert(status));
    return std::nullopt;
  }

  void Scan(Table table, std::string_view prefix, std::string_view from, Visitor visit) override {
    const std::string end = EndOfPrefix(std::string(prefix));
    const rocksdb::Slice bound(end);
    rocksdb::ReadOptions options = options_;
    if (!end.empty()) options.iterate_upper_bound = &bound;
    options.fill_cache = table != Table::kLog && table != Table::kClicks && !prefix.empty();
    const std::unique_ptr<rocksdb::Iterator> at(handles_.db->NewIterator(options, handles_[table]));
    for (at->Seek(std::string(prefix).append(from)); at->Valid(); at->Next()) {
      if (!visit(at->key().ToStringView().substr(prefix.size()), at->value().ToStringView())) break;
    }
    Fail(Convert(at->status()));
  }

 private:
  const Handles& handles_;
  rocksdb::ReadOptions options_;
};

// Remembers the first failure, including those of RocksDB's own threads.
class Health final : public rocksdb::EventListener {
 public:
  Status Get() const {
    const std::scoped_lock lock(mutex_);
    return status_;
  }
  Status Note(const rocksdb::Status& outcome) {
    const std::scoped_lock lock(mutex_);
    status_.Update(Convert(outcome));
    return status_;
  }
  void Set(const Status& status) {
    const std::scoped_lock lock(mutex_);
    status_ = status;
  }

  void OnBackgroundError(rocksdb::BackgroundErrorReason /*why*/, rocksdb::Status* error) override {
    Note(*error).IgnoreError();
  }
  void OnErrorRecoveryBegin(rocksdb::BackgroundErrorReason /*why*/, rocksdb::Status /*error*/,
                            bool* recover) override {
    *recover = false;
  }

 private:
  mutable std::mutex mutex_;
  Status status_;
};

class RocksDatabase final : public Database {
 public:
  RocksDatabase(const Options& options, const Clock& clock)
      : path_(options.path), tuning_(options, clock), guard_(tuning_.database.env) {
    tuning_.database.env = &guard_;
    tuning_.database.listeners.push_back(health_);
  }

  // Leaves the database writable if it can, else readable if it can, else closed.
  Status OpenHandles() {
    reopening_ = true;
    const std::unique_lock lock(handles_mutex_);
    reopening_ = false;
    reopening_.notify_all();
    handles_.reset();
    guard_.ClearFailure();
    auto opened = std::make_unique<Handles>();
    rocksdb::DB* db = nullptr;
    const rocksdb::Status outcome =
        rocksdb::DB::Open(tuning_.database, path_, tuning_.tables, &opened->tables, &db);
    health_->Set(Convert(outcome));
    if (outcome.IsIOError()) {
      rocksdb::DB::OpenForReadOnly(tuning_.database, path_, tuning_.tables, &opened->tables, &db)
          .PermitUncheckedError();
    }
    if (db == nullptr) return Convert(outcome);
    opened->db.reset(db);
    handles_ = std::move(opened);
    return OkStatus();
  }

  Status Read(absl::FunctionRef<void(Reader&)> read) override {
    reopening_.wait(true);
    const std::shared_lock lock(handles_mutex_);
    return Lend(rocksdb::kReadAllTier, read);
  }

  Status ReadSnapshot(absl::FunctionRef<void(Reader&)> read) override {
    return Read([&](Reader& outer) {
      rocksdb::ManagedSnapshot moment(handles_->db.get());
      outer.Fail(Lend(rocksdb::kReadAllTier, read, moment.snapshot()));
    });
  }

  Status ReadFromMemory(absl::FunctionRef<void(Reader&)> read) override {
    const std::shared_lock lock(handles_mutex_, std::try_to_lock);
    if (!lock || reopening_) return Unavailable("the store is reopening");
    const FileGuard::NoReads no_reads;
    return Lend(rocksdb::kBlockCacheTier, read);
  }

  StatusOr<std::unique_ptr<Moment>> Pin() override {
    const std::shared_lock lock(handles_mutex_);
    TERSE_TRY(health());
    const std::scoped_lock pins_lock(pins_mutex_);
    handles_->pins.try_emplace(++last_pin_, handles_->db.get());
    return std::make_unique<Pinned>(*this, last_pin_);
  }

  Status Write(const Mutations& mutations) override {
    return Change([&](const Handles& handles) {
      batch_.Clear();
      for (const auto& [table, prefix] : mutations.erased_prefixes) {
        const std::string end = prefix.empty() ? std::string(kPastEveryKey) : EndOfPrefix(prefix);
        rocksdb::Status added = batch_.DeleteRange(handles[table], prefix, end);
        if (!added.ok()) return added;
      }
      for (size_t table = 0; table < kTableCount; ++table) {
        // In order, each insertion into a skip list starts near the last.
        for (const WriteSet::Write* write : mutations.writes[table].Sorted()) {
          const auto& [key, value] = *write;
          rocksdb::Status added = value ? batch_.Put(handles.tables[table], key, *value)
                                        : batch_.Delete(handles.tables[table], key);
          if (!added.ok()) return added;
        }
      }
      return handles.db->Write({}, &batch_);
    });
  }

  Status DropLogThrough(LogIndex last) override {
    tuning_.log_filter->DropThrough(last);
    return Change([last](const Handles& handles) {
      const std::string key = Fixed64(last);
      const rocksdb::Slice end(key);
      return rocksdb::DeleteFilesInRange(handles.db.get(), handles[Table::kLog], nullptr, &end);
    });
  }

  // It bypasses the write-ahead log, which has one writer. The compaction starts with a flush.
  Status ErasePrefixes(Table table, std::span<const std::string> prefixes) override {
    if (prefixes.empty()) return OkStatus();
    const auto [first, last] = std::ranges::minmax(prefixes);
    const std::shared_lock lock(handles_mutex_);
    TERSE_TRY(health());
    rocksdb::WriteOptions unlogged;
    unlogged.disableWAL = true;
    for (const std::string& prefix : prefixes) {
      TERSE_TRY(health_->Note(
          handles_->db->DeleteRange(unlogged, (*handles_)[table], prefix, EndOfPrefix(prefix))));
    }
    const std::string end = EndOfPrefix(last);
    const rocksdb::Slice begin_key(first);
    const rocksdb::Slice end_key(end);
    return CompactRange((*handles_)[table], &begin_key, &end_key);
  }

  Status Sync() override {
    return Change([this](const Handles& handles) {
      return guard_.SyncLog([&handles] { return handles.db->SyncWAL(); });
    });
  }

  Status health() const override { return health_->Get(); }

  Status Reopen() override {
    TERSE_TRY(ProbeDisk());
    TERSE_TRY(OpenHandles());
    return health();
  }

  Status Flush() override {
    return Change([](const Handles& handles) {
      rocksdb::FlushOptions flush;
      flush.allow_write_stall = true;
      return handles.db->Flush(flush, handles.tables);
    });
  }

  // RocksDB looks at the age of files only when something changes, such as an option.
  Status StartDueCompactions() override {
    return Change(
        [](const Handles& handles) { return handles.db->EnableAutoCompaction(handles.tables); });
  }

  Status Compact() override {
    TERSE_TRY(Flush());
    const std::shared_lock lock(handles_mutex_);
    TERSE_TRY(health());
    for (rocksdb::ColumnFamilyHandle* table : handles_->tables) {
      TERSE_TRY(CompactRange(table, nullptr, nullptr));
    }
    return OkStatus();
  }

  void CancelCompaction() override { cancel_compaction_ = true; }

  Usage usage() override {
    using Properties = rocksdb::DB::Properties;
    const std::shared_lock lock(handles_mutex_);
    const auto sum = [this](const std::string& property) {
      uint64_t value = 0;
      if (handles_) handles_->db->GetAggregatedIntProperty(property, &value);
      return value;
    };
    return {
        .disk_bytes = BytesOnDisk(""),
        .cache_bytes = tuning_.cache->GetUsage(),
        .write_buffer_bytes = sum(Properties::kCurSizeAllMemTables),
        .compacting =
            sum(Properties::kNumRunningCompactions) > 0 || sum(Properties::kNumRunningFlushes) > 0,
    };
  }

 private:
  // Holds only a number, so that a reopening need not wait for it.
  class Pinned final : public Moment {
   public:
    Pinned(RocksDatabase& database, uint64_t pin) : database_(database), pin_(pin) {}
    ~Pinned() override { database_.Unpin(pin_); }
    Status Read(absl::FunctionRef<void(Reader&)> read) override {
      return database_.ReadPinned(pin_, read);
    }

   private:
    RocksDatabase& database_;
    const uint64_t pin_;
  };

  Status ReadPinned(uint64_t pin, absl::FunctionRef<void(Reader&)> read) {
    return Read([&](Reader& outer) {
      std::unique_lock lock(pins_mutex_);
      const auto found = handles_->pins.find(pin);
      const auto* snapshot = found != handles_->pins.end() ? found->second.snapshot() : nullptr;
      lock.unlock();
      outer.Fail(snapshot != nullptr ? Lend(rocksdb::kReadAllTier, read, snapshot)
                                     : Unavailable("the store has been reopened"));
    });
  }

  void Unpin(uint64_t pin) {
    const std::shared_lock lock(handles_mutex_);
    const std::scoped_lock pins_lock(pins_mutex_);
    if (handles_) handles_->pins.erase(pin);
  }

  Status Lend(rocksdb::ReadTier tier, absl::FunctionRef<void(Reader&)> read,
              const rocksdb::Snapshot* snapshot = nullptr) {
    if (!handles_) return Within("the store is closed", health());
    RocksReader reader(*handles_, tier, snapshot);
    read(reader);
    return reader.status();
  }

  // With the handles locked. Null stands for either end of the table.
  Status CompactRange(rocksdb::ColumnFamilyHandle* table, const rocksdb::Slice* begin,
                      const rocksdb::Slice* end) {
    rocksdb::CompactRangeOptions options;
    options.exclusive_manual_compaction = false;
    options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
    options.canceled = &cancel_compaction_;
    const rocksdb::Status outcome = handles_->db->CompactRange(options, table, begin, end);
    if (outcome.IsManualCompactionPaused()) return Unavailable("the server is stopping");
    return Convert(outcome);
  }

  Status Change(absl::FunctionRef<rocksdb::Status(const Handles&)> change) {
    const std::shared_lock lock(handles_mutex_);
    TERSE_TRY(health());
    return health_->Note(change(*handles_));
  }

  uint64_t BytesOnDisk(std::string_view suffix) const {
    std::vector<rocksdb::Env::FileAttributes> files;
    tuning_.database.env->GetChildrenFileAttributes(path_, &files).PermitUncheckedError();
    uint64_t total = 0;
    for (const auto& file : files) total += file.name.ends_with(suffix) ? file.size_bytes : 0;
    return total;
  }

  // Reopening interrupts reads and writes out the write-ahead log, so it waits until that can work.
  Status ProbeDisk() const {
    constexpr uint64_t kMarginBytes = 4 * kMiB;
    rocksdb::Env* env = guard_.target();
    uint64_t free_bytes = 0;
    TERSE_TRY(Convert(env->GetFreeSpace(path_, &free_bytes)));
    if (free_bytes < BytesOnDisk(".log") + kMarginBytes) return Unavailable("the disk is full");
    const std::string probe = path_ + "/PROBE";
    const rocksdb::Status written = rocksdb::WriteStringToFile(env, "probe", probe, true);
    env->DeleteFile(probe).PermitUncheckedError();
    return Convert(written);
  }

  const std::string path_;
  Tuning tuning_;
  FileGuard guard_;
  const std::shared_ptr<Health> health_ = std::make_shared<Health>();
  std::atomic<bool> cancel_compaction_ = false;
  rocksdb::WriteBatch batch_;
  std::shared_mutex handles_mutex_;      // Held exclusively only to reopen.
  std::atomic<bool> reopening_ = false;  // Holds new readers back, lest they starve that.
  std::unique_ptr<Handles> handles_;
  std::mutex pins_mutex_;
  uint64_t last_pin_ = 0;
};

}  // namespace

StatusOr<std::unique_ptr<Database>> Database::Open(const Options& options, const Clock& clock) {
  auto database = std::make_unique<RocksDatabase>(options, clock);
  TERSE_TRY(database->OpenHandles());
  return database;
}

}  // namespace terse::store
