// Stands between RocksDB and the file system, for two things that RocksDB 7.8 gets wrong.
//
// A read that is confined to the cache still fetches parts of an index from the disk.
//
// And where its assertions are compiled in, as in Debian, syncing a write-ahead log that has just
// failed aborts the process. So RocksDB hears of a failed write to that log only while no sync is
// under way, and never of a failed sync. Instead, the guard remembers the failure, and until it is
// cleared refuses syncs and new files, so that no table gets ahead of the log.
#pragma once

#include <memory>

#include <absl/functional/function_ref.h>
#include <rocksdb/env.h>

namespace terse::store {

class FileGuard final : public rocksdb::EnvWrapper {
 public:
  // While one lives, every read of a table file on its thread fails.
  class NoReads {
   public:
    NoReads();
    ~NoReads();
    NoReads(const NoReads&) = delete;
    NoReads& operator=(const NoReads&) = delete;
  };

  explicit FileGuard(rocksdb::Env* real);

  // Every sync of the write-ahead log that the store asks for must be made by `sync`.
  rocksdb::Status SyncLog(absl::FunctionRef<rocksdb::Status()> sync);
  // Only while the database is closed.
  void ClearFailure();

 private:
  class Files;

  const std::shared_ptr<Files> files_;
};

}  // namespace terse::store
