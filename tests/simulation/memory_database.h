// In place of RocksDB: one opening of a Disk, which fails when it is told to.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "simulation/disk.h"
#include "simulation/world.h"
#include "store/database.h"

namespace terse::simulation {

class MemoryDatabase final : public store::Database {
 public:
  using ReadFunction = absl::FunctionRef<void(store::Reader&)>;

  MemoryDatabase(World& world, Disk& disk) : world_(world), disk_(disk) {}
  ~MemoryDatabase() override { LoseUnsynced(); }

  // The next Sync covers what has been written by now, and no more.
  void BeginSync() { syncing_ = disk_.written(); }
  void Fail() { health_ = Unavailable("the disk failed"); }
  // Fails once that many more writes and syncs have worked, unless `until` has come, and cannot be
  // reopened before then.
  void FailAfter(uint64_t steps, Duration until);

  Status Read(ReadFunction read) override { return ReadAt(disk_.written(), read); }
  Status ReadSnapshot(ReadFunction read) override { return Read(read); }
  Status ReadFromMemory(ReadFunction read) override { return Read(read); }
  StatusOr<std::unique_ptr<store::Moment>> Pin() override;

  Status Write(const store::Mutations& mutations) override;
  Status DropLogThrough(store::LogIndex last) override;
  Status ErasePrefixes(store::Table table, std::span<const std::string> prefixes) override;
  Status Sync() override;

  Status health() const override { return health_; }
  Status Reopen() override;

  Status Flush() override { return health_; }
  Status StartDueCompactions() override { return health_; }
  Status Compact() override { return health_; }
  void CancelCompaction() override {}
  store::Usage usage() override { return {}; }

 private:
  class Pinned;

  Status ReadAt(Disk::WriteNumber last, ReadFunction read) const;
  Status Step();
  void LoseUnsynced();

  World& world_;
  Disk& disk_;
  Status health_;
  Disk::WriteNumber syncing_ = 0;
  uint64_t reopenings_ = 0;
  uint64_t steps_left_ = 0;
  Duration faulty_until_{};
};

}  // namespace terse::simulation
