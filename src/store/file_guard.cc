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

class LogFailure {
 public:
  IOStatus Get() const {
    const std::scoped_lock lock(mutex_);
    return status_;
  }
  void Set(const IOStatus& status) {
    const std::scoped_lock lock(mutex_);
    status_ = status;
  }

  std::mutex syncing;

 private:
  mutable std::mutex mutex_;
  IOStatus status_;
};

class LogFile final : public rocksdb::FSWritableFileOwnerWrapper {
 public:
  LogFile(std::unique_ptr<FSWritableFile> file, LogFailure& failure)
      : FSWritableFileOwnerWrapper(std::move(file)), failure_(failure) {}

  using FSWritableFileOwnerWrapper::Append;
  IOStatus Append(const Slice& data, const IOOptions& options, IODebugContext* debug) override {
    return AfterAnySync(target()->Append(data, options, debug));
  }
  IOStatus RangeSync(uint64_t offset, uint64_t bytes, const IOOptions& options,
                     IODebugContext* debug) override {
    return Withheld(target()->RangeSync(offset, bytes, options, debug));
  }
  IOStatus Sync(const IOOptions& options, IODebugContext* debug) override {
    return Withheld(target()->Sync(options, debug));
  }

 private:
  IOStatus AfterAnySync(IOStatus outcome) {
    if (outcome.ok()) return outcome;
    const std::scoped_lock lock(failure_.syncing);
    failure_.Set(outcome);
    return outcome;
  }

  // A flush syncs the log too, and SyncLog may be waiting for it, so this cannot wait for SyncLog.
  IOStatus Withheld(const IOStatus& outcome) {
    if (!outcome.ok()) failure_.Set(outcome);
    return IOStatus::OK();
  }

  LogFailure& failure_;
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
    IOStatus created = failure.Get();
    if (created.ok()) created = target()->NewWritableFile(path, options, file, debug);
    if (created.ok() && path.ends_with(".log")) {
      *file = std::make_unique<LogFile>(std::move(*file), failure);
    }
    return created;
  }

  LogFailure failure;
};

FileGuard::NoReads::NoReads() { reads_forbidden = true; }

FileGuard::NoReads::~NoReads() { reads_forbidden = false; }

FileGuard::FileGuard(rocksdb::Env* real)
    : EnvWrapper(real), files_(std::make_shared<Files>(real->GetFileSystem())) {
  file_system_ = files_;
  system_clock_ = real->GetSystemClock();
}

rocksdb::Status FileGuard::SyncLog(absl::FunctionRef<rocksdb::Status()> sync) {
  const std::scoped_lock lock(files_->failure.syncing);
  rocksdb::Status outcome = files_->failure.Get();
  if (outcome.ok()) outcome = sync();
  if (outcome.ok()) outcome = files_->failure.Get();
  return outcome;
}

void FileGuard::ClearFailure() { files_->failure.Set(IOStatus::OK()); }

}  // namespace terse::store
