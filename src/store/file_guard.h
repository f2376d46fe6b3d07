// Stands between RocksDB and the file system, for what RocksDB 7.8 gets wrong:
//
// - A read that is confined to the cache still fetches parts of an index from the disk.
// - Recovery does not notice that one file of the write-ahead log has lost its end, and goes on to
//   the next. So the guard syncs each file before it creates the next.
// - Where assertions are compiled in, as in Debian, the process aborts if that log is synced just
//   after it has failed, or if one of its files cannot be created. So RocksDB hears only of failed
//   writes to it, and only while no sync is under way. The guard remembers any failure, and until
//   that is cleared refuses syncs and new files, so that no table gets ahead of the log.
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
