#include "store/file_guard.h"

#include <mutex>
#include <string>
#include <utility>

#include <rocksdb/file_system.h>

namespace terse::store {
namespace {

using rocksdb::FileOptions;
using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;
using rocksdb::Slice;

thread_local bool reads_forbidden = false;

class TableFile final : public rocksdb::FSRandomAccessFileOwnerWrapper {
 public:
  using FSRandomAccessFileOwnerWrapper::FSRandomAccessFileOwnerWrapper;

  IOStatus Read(uint64_t offset, size_t bytes, const IOOptions& options, Slice* result,
                char* scratch, IODebugContext* debug) const override {
    if (reads_forbidden) return IOStatus::IOError("the block is not in memory");
    return target()->Read(offset, bytes, options, result, scratch, debug);
  }
};

// What the files of the write-ahead log share.
class SharedLog {
 public:
  IOStatus failure() const {
    const std::scoped_lock lock(mutex_);
    return failure_;
  }
  void SetFailure(const IOStatus& failure) {
    const std::scoped_lock lock(mutex_);
    failure_ = failure;
  }

  // With `one_fsync` held.
  void Sync(rocksdb::FSWritableFile& file) {
    if (const IOStatus synced = file.Sync({}, nullptr); !synced.ok()) SetFailure(synced);
  }

  std::mutex syncing;    // Held throughout SyncLog.
  std::mutex one_fsync;  // Of two at once, Linux tells only one of an error. Also guards `newest`.
  rocksdb::FSWritableFile* newest = nullptr;

 private:
  mutable std::mutex mutex_;
  IOStatus failure_;
};

// Stands in for a file of the log that could not be created, and fails once it is written to.
class MissingFile final : public rocksdb::FSWritableFile {
 public:
  explicit MissingFile(IOStatus why) : why_(std::move(why)) {}

  using FSWritableFile::Append;
  IOStatus Append(const Slice& /*data*/, const IOOptions& /*options*/,
                  IODebugContext* /*debug*/) override {
    return why_;
  }
  IOStatus Close(const IOOptions& /*options*/, IODebugContext* /*debug*/) override { return {}; }
  IOStatus Flush(const IOOptions& /*options*/, IODebugContext* /*debug*/) override { return {}; }
  IOStatus Sync(const IOOptions& /*options*/, IODebugContext* /*debug*/) override { return {}; }
  bool IsSyncThreadSafe() const override { return true; }

 private:
  const IOStatus why_;
};

class LogFile final : public rocksdb::FSWritableFileOwnerWrapper {
 public:
  LogFile(std::unique_ptr<FSWritableFile> file, SharedLog& log)
      : FSWritableFileOwnerWrapper(std::move(file)), log_(log) {
    const std::scoped_lock lock(log_.one_fsync);
    log_.newest = target();
  }
  ~LogFile() override { Retire(); }

  using FSWritableFileOwnerWrapper::Append;
  IOStatus Append(const Slice& data, const IOOptions& options, IODebugContext* debug) override {
    IOStatus appended = target()->Append(data, options, debug);
    if (!appended.ok()) {
      const std::scoped_lock lock(log_.syncing);
      log_.SetFailure(appended);
    }
    return appended;
  }

  // A flush syncs the log too, and SyncLog may be waiting for it, so this cannot wait for SyncLog.
  IOStatus Sync(const IOOptions& /*options*/, IODebugContext* /*debug*/) override {
    const std::scoped_lock lock(log_.one_fsync);
    log_.Sync(*target());
    return IOStatus::OK();
  }

  IOStatus Close(const IOOptions& options, IODebugContext* debug) override {
    Retire();
    return target()->Close(options, debug);
  }

 private:
  void Retire() {
    const std::scoped_lock lock(log_.one_fsync);
    if (log_.newest == target()) log_.newest = nullptr;
  }

  SharedLog& log_;
};

}  // namespace

class FileGuard::Files final : public rocksdb::FileSystemWrapper {
 public:
  using FileSystemWrapper::FileSystemWrapper;

  const char* Name() const override { return "terse.FileGuard"; }

  IOStatus NewRandomAccessFile(const std::string& path, const FileOptions& options,
                               std::unique_ptr<rocksdb::FSRandomAccessFile>* file,
                               IODebugContext* debug) override {
    IOStatus opened = target()->NewRandomAccessFile(path, options, file, debug);
    if (opened.ok()) *file = std::make_unique<TableFile>(std::move(*file));
    return opened;
  }

  IOStatus NewWritableFile(const std::string& path, const FileOptions& options,
                           std::unique_ptr<rocksdb::FSWritableFile>* file,
                           IODebugContext* debug) override {
    const bool is_log = path.ends_with(".log");
    if (is_log) {
      const std::scoped_lock lock(log.one_fsync);
      if (log.newest != nullptr) log.Sync(*log.newest);
    }
    IOStatus created = log.failure();
    if (created.ok()) created = target()->NewWritableFile(path, options, file, debug);
    if (!is_log) return created;
    if (!created.ok()) {
      log.SetFailure(created);
      *file = std::make_unique<MissingFile>(created);
    }
    *file = std::make_unique<LogFile>(std::move(*file), log);
    return IOStatus::OK();
  }

  SharedLog log;
};

FileGuard::NoReads::NoReads() { reads_forbidden = true; }

FileGuard::NoReads::~NoReads() { reads_forbidden = false; }

FileGuard::FileGuard(rocksdb::Env* real)
    : EnvWrapper(real), files_(std::make_shared<Files>(real->GetFileSystem())) {
  file_system_ = files_;
  system_clock_ = real->GetSystemClock();
}

rocksdb::Status FileGuard::SyncLog(absl::FunctionRef<rocksdb::Status()> sync) {
  const std::scoped_lock lock(files_->log.syncing);
  rocksdb::Status outcome = files_->log.failure();
  if (outcome.ok()) outcome = sync();
  if (outcome.ok()) outcome = files_->log.failure();
  return outcome;
}

void FileGuard::ClearFailure() { files_->log.SetFailure(IOStatus::OK()); }

}  // namespace terse::store
