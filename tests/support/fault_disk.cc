#include "support/fault_disk.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <optional>
#include <random>
#include <string>
#include <utility>

#include <rocksdb/env.h>
#include <rocksdb/file_system.h>

#include "terse/base/files.h"

namespace terse::testing {

namespace fs = std::filesystem;
using rocksdb::FileOptions;
using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;
using rocksdb::Slice;

constexpr uint64_t kUnlimited = UINT64_MAX;

class Gate {
 public:
  void Close(uint64_t skip, uint64_t hold) {
    const std::scoped_lock lock(mutex_);
    to_skip_ = skip;
    to_hold_ = hold;
  }

  void Open() {
    const std::scoped_lock lock(mutex_);
    to_skip_ = to_hold_ = waiting_ = 0;
    ++openings_;
    opened_.notify_all();
  }

  void Pass() {
    std::unique_lock lock(mutex_);
    ++arrivals_;
    if (to_skip_ > 0) {
      --to_skip_;
    } else if (to_hold_ > 0) {
      --to_hold_;
      ++waiting_;
      opened_.wait(lock, [this, seen = openings_] { return openings_ != seen; });
    }
  }

  uint64_t waiting() const { return waiting_; }
  uint64_t arrivals() const { return arrivals_; }

 private:
  std::mutex mutex_;
  std::condition_variable opened_;
  uint64_t to_skip_ = 0;
  uint64_t to_hold_ = 0;
  uint64_t openings_ = 0;
  std::atomic<uint64_t> waiting_ = 0;
  std::atomic<uint64_t> arrivals_ = 0;
};

class FaultState {
 public:
  struct File {
    std::string path;  // Empty once deleted.
    uint64_t size = 0;
    uint64_t synced = 0;
    bool listed = false;                  // Its directory was synced since it got this name.
    std::optional<std::string> replaced;  // What the name held when it was last listed.
    bool forgotten = false;               // A failed sync took its end away.
  };

  // Runs `change` alone, unless the power is off.
  template <typename Function>
  IOStatus Change(Function change) {
    const std::scoped_lock lock(mutex);
    if (changes_left == 0) return IOStatus::IOError("the power is off");
    --changes_left;
    return change();
  }

  void Forget(const std::string& path) {
    if (const auto entry = files.extract(path)) entry.mapped()->path.clear();
  }

  std::mutex mutex;
  std::map<std::string, std::shared_ptr<File>> files;
  std::atomic<uint64_t> changes_left = kUnlimited;
  std::atomic<uint64_t> free_bytes = kUnlimited;
  std::atomic<Syncs> syncs = Syncs::kWork;
  std::atomic<int64_t> spared_syncs = 0;
  std::atomic<bool> fail_table_reads = false;
  Gate sync_gate;
  Gate read_gate;
};

namespace {

using File = FaultState::File;

thread_local uint64_t reads_by_this_thread = 0;

class Writable final : public rocksdb::FSWritableFileOwnerWrapper {
 public:
  Writable(std::unique_ptr<FSWritableFile> real, FaultState& state, std::shared_ptr<File> file)
      : FSWritableFileOwnerWrapper(std::move(real)), state_(state), file_(std::move(file)) {}

  IOStatus Append(const Slice& data, const IOOptions& options, IODebugContext* debug) override {
    return state_.Change([&] {
      if (file_->forgotten) return IOStatus::IOError("the sync failed earlier");
      const uint64_t fits = std::min<uint64_t>(data.size(), state_.free_bytes);
      state_.free_bytes -= fits;
      file_->size += fits;
      const IOStatus written = target()->Append({data.data(), fits}, options, debug);
      return fits < data.size() ? IOStatus::NoSpace("no space left on the device") : written;
    });
  }
  IOStatus Append(const Slice& data, const IOOptions& options,
                  const rocksdb::DataVerificationInfo& /*checksum*/,
                  IODebugContext* debug) override {
    return Append(data, options, debug);
  }

  IOStatus Sync(const IOOptions& /*options*/, IODebugContext* /*debug*/) override {
    const uint64_t covered = Size();
    state_.sync_gate.Pass();
    return state_.Change([&] {
      const Syncs syncs = state_.spared_syncs-- > 0 ? Syncs::kWork : state_.syncs.load();
      if (syncs == Syncs::kWork) file_->synced = std::clamp(covered, file_->synced, file_->size);
      if (syncs == Syncs::kWork || syncs == Syncs::kDoNothing) return IOStatus::OK();
      if (syncs == Syncs::kFailAndForget && !file_->path.empty()) {
        fs::resize_file(file_->path, file_->size = file_->synced);
        file_->forgotten = true;
      }
      return IOStatus::IOError("the sync failed");
    });
  }
  IOStatus Fsync(const IOOptions& options, IODebugContext* debug) override {
    return Sync(options, debug);
  }
  // It promises nothing.
  IOStatus RangeSync(uint64_t /*offset*/, uint64_t /*bytes*/, const IOOptions& /*options*/,
                     IODebugContext* /*debug*/) override {
    return IOStatus::OK();
  }

 private:
  uint64_t Size() {
    const std::scoped_lock lock(state_.mutex);
    return file_->size;
  }

  FaultState& state_;
  const std::shared_ptr<File> file_;
};

class Table final : public rocksdb::FSRandomAccessFileOwnerWrapper {
 public:
  Table(std::unique_ptr<FSRandomAccessFile> real, FaultState& state)
      : FSRandomAccessFileOwnerWrapper(std::move(real)), state_(state) {}

  IOStatus Read(uint64_t offset, size_t bytes, const IOOptions& options, Slice* result,
                char* scratch, IODebugContext* debug) const override {
    ++reads_by_this_thread;
    state_.read_gate.Pass();
    if (state_.fail_table_reads) return IOStatus::IOError("the read failed");
    return target()->Read(offset, bytes, options, result, scratch, debug);
  }
  // The base class makes one Read of each request.
  IOStatus MultiRead(rocksdb::FSReadRequest* requests, size_t count, const IOOptions& options,
                     IODebugContext* debug) override {
    // NOLINTNEXTLINE(bugprone-parent-virtual-call)
    return FSRandomAccessFile::MultiRead(requests, count, options, debug);
  }

 private:
  FaultState& state_;
};

class Directory final : public rocksdb::FSDirectory {
 public:
  Directory(fs::path path, FaultState& state) : path_(std::move(path)), state_(state) {}

  IOStatus Fsync(const IOOptions& /*options*/, IODebugContext* /*debug*/) override {
    return state_.Change([this] {
      for (const auto& [path, file] : state_.files) {
        if (fs::path(path).parent_path() == path_) file->listed = true;
      }
      return IOStatus::OK();
    });
  }
  IOStatus Close(const IOOptions& /*options*/, IODebugContext* /*debug*/) override {
    return IOStatus::OK();
  }

 private:
  const fs::path path_;
  FaultState& state_;
};

class FaultFileSystem final : public rocksdb::FileSystemWrapper {
 public:
  explicit FaultFileSystem(FaultState& state)
      : FileSystemWrapper(FileSystem::Default()), state_(state) {}

  const char* Name() const override { return "FaultFileSystem"; }

  IOStatus NewWritableFile(const std::string& path, const FileOptions& options,
                           std::unique_ptr<rocksdb::FSWritableFile>* result,
                           IODebugContext* debug) override {
    return state_.Change([&] {
      IOStatus created = target()->NewWritableFile(path, options, result, debug);
      if (!created.ok()) return created;
      state_.Forget(path);
      const auto file = state_.files[path] = std::make_shared<File>();
      file->path = path;
      *result = std::make_unique<Writable>(std::move(*result), state_, file);
      return created;
    });
  }

  IOStatus NewRandomAccessFile(const std::string& path, const FileOptions& options,
                               std::unique_ptr<rocksdb::FSRandomAccessFile>* result,
                               IODebugContext* debug) override {
    IOStatus opened = target()->NewRandomAccessFile(path, options, result, debug);
    if (opened.ok()) *result = std::make_unique<Table>(std::move(*result), state_);
    return opened;
  }

  IOStatus NewDirectory(const std::string& path, const IOOptions& /*options*/,
                        std::unique_ptr<rocksdb::FSDirectory>* result,
                        IODebugContext* /*debug*/) override {
    *result = std::make_unique<Directory>(path, state_);
    return IOStatus::OK();
  }

  IOStatus DeleteFile(const std::string& path, const IOOptions& options,
                      IODebugContext* debug) override {
    return state_.Change([&] {
      state_.Forget(path);
      return target()->DeleteFile(path, options, debug);
    });
  }

  IOStatus RenameFile(const std::string& from, const std::string& to, const IOOptions& options,
                      IODebugContext* debug) override {
    return state_.Change([&] {
      std::optional<std::string> replaced = DurableContents(to);
      IOStatus renamed = target()->RenameFile(from, to, options, debug);
      if (!renamed.ok()) return renamed;
      state_.Forget(to);
      if (const auto entry = state_.files.extract(from)) {
        const auto file = state_.files[to] = entry.mapped();
        file->path = to;
        file->listed = false;
        file->replaced = std::move(replaced);
      }
      return renamed;
    });
  }

  IOStatus GetFreeSpace(const std::string& path, const IOOptions& options, uint64_t* free_bytes,
                        IODebugContext* debug) override {
    IOStatus measured = target()->GetFreeSpace(path, options, free_bytes, debug);
    *free_bytes = std::min<uint64_t>(*free_bytes, state_.free_bytes);
    return measured;
  }

 private:
  std::optional<std::string> DurableContents(const std::string& path) const {
    const auto known = state_.files.find(path);
    if (known != state_.files.end() && !known->second->listed) return known->second->replaced;
    StatusOr<std::string> contents = ReadFile(path, SIZE_MAX);
    if (!contents.ok()) return std::nullopt;
    return *std::move(contents);
  }

  FaultState& state_;
};

// RocksDB sleeps for a second after a flush or compaction fails, and closing waits for that.
class HurriedEnv final : public rocksdb::EnvWrapper {
 public:
  explicit HurriedEnv(const std::shared_ptr<rocksdb::FileSystem>& files)
      : EnvWrapper(rocksdb::NewCompositeEnv(files)) {
    file_system_ = files;
  }

  void SleepForMicroseconds(int micros) override {
    EnvWrapper::SleepForMicroseconds(std::min(micros, 1'000));
  }
};

void Tear(const File& file, std::mt19937_64& random) {
  const uint64_t kept = random() % (file.size - file.synced + 1);
  const uint64_t garbled =
      random() % 2 == 0 && file.path.ends_with(".log") ? std::min<uint64_t>(kept, 16) : 0;
  fs::resize_file(file.path, file.synced + kept - garbled);
  std::ofstream out(file.path, std::ios::app);
  for (uint64_t i = 0; i < garbled; ++i) out.put(static_cast<char>(random()));
}

}  // namespace

bool Hold::caught() const { return gate_ != nullptr && gate_->waiting() > 0; }

void Hold::Release() {
  if (gate_ != nullptr) std::exchange(gate_, nullptr)->Open();
}

FaultDisk::FaultDisk()
    : state_(std::make_unique<FaultState>()),
      env_(std::make_unique<HurriedEnv>(std::make_shared<FaultFileSystem>(*state_))) {}

FaultDisk::~FaultDisk() = default;

void FaultDisk::CutPowerAfter(uint64_t changes) {
  const std::scoped_lock lock(state_->mutex);
  state_->changes_left = changes;
}

bool FaultDisk::powered() const { return state_->changes_left > 0; }

void FaultDisk::RestorePower(uint64_t tear_seed) {
  const std::scoped_lock lock(state_->mutex);
  std::mt19937_64 random(tear_seed);
  for (const auto& [path, file] : std::exchange(state_->files, {})) {
    if (!file->listed && file->replaced) {
      std::ofstream(path) << *file->replaced;
    } else if (!file->listed) {
      fs::remove(path);
    } else if (tear_seed != 0) {
      Tear(*file, random);
    } else {
      fs::resize_file(path, file->synced);
    }
  }
  state_->changes_left = kUnlimited;
}

void FaultDisk::Fill(uint64_t free_bytes) {
  const std::scoped_lock lock(state_->mutex);
  state_->free_bytes = free_bytes;
}

void FaultDisk::MakeRoom() { Fill(kUnlimited); }

void FaultDisk::SetSyncs(Syncs syncs, uint64_t after) {
  state_->spared_syncs = static_cast<int64_t>(after);
  state_->syncs = syncs;
}

void FaultDisk::FailTableReads(bool fail) { state_->fail_table_reads = fail; }

Hold FaultDisk::HoldSyncs() {
  state_->sync_gate.Close(0, kUnlimited);
  return Hold(state_->sync_gate);
}

Hold FaultDisk::HoldTableRead(uint64_t skip) {
  state_->read_gate.Close(skip, 1);
  return Hold(state_->read_gate);
}

uint64_t FaultDisk::syncs() const { return state_->sync_gate.arrivals(); }

uint64_t FaultDisk::table_reads() const { return state_->read_gate.arrivals(); }

uint64_t FaultDisk::table_reads_by_this_thread() { return reads_by_this_thread; }

}  // namespace terse::testing
