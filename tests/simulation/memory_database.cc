#include "simulation/memory_database.h"

namespace terse::simulation {

class MemoryDatabase::Pinned final : public store::Moment {
 public:
  explicit Pinned(const MemoryDatabase& database)
      : database_(database), last_(database.disk_.written()), reopenings_(database.reopenings_) {}

  Status Read(ReadFunction read) override {
    if (database_.reopenings_ != reopenings_) return Unavailable("the store has been reopened");
    return database_.ReadAt(last_, read);
  }

 private:
  const MemoryDatabase& database_;
  const Disk::WriteNumber last_;
  const uint64_t reopenings_;
};

void MemoryDatabase::FailAfter(uint64_t steps, Duration until) {
  steps_left_ = steps;
  faulty_until_ = until;
}

Status MemoryDatabase::Step() {
  if (health_.ok() && world_.now() < faulty_until_ && steps_left_-- == 0) Fail();
  return health_;
}

Status MemoryDatabase::ReadAt(Disk::WriteNumber last, ReadFunction read) const {
  Disk::View view(disk_, last);
  read(view);
  return view.status();
}

StatusOr<std::unique_ptr<store::Moment>> MemoryDatabase::Pin() {
  TERSE_TRY(health_);
  return std::make_unique<Pinned>(*this);
}

Status MemoryDatabase::Write(const store::Mutations& mutations) {
  TERSE_TRY(Step());
  disk_.Write(mutations);
  return OkStatus();
}

Status MemoryDatabase::DropLogThrough(store::LogIndex last) {
  TERSE_TRY(Step());
  disk_.DropLogThrough(last);
  return OkStatus();
}

Status MemoryDatabase::ErasePrefixes(store::Table table, std::span<const std::string> prefixes) {
  store::Mutations mutations;
  for (const std::string& prefix : prefixes) mutations.erased_prefixes.emplace_back(table, prefix);
  TERSE_TRY(Write(mutations));
  BeginSync();
  return Sync();
}

Status MemoryDatabase::Sync() {
  TERSE_TRY(Step());
  disk_.SyncThrough(syncing_);
  return OkStatus();
}

Status MemoryDatabase::Reopen() {
  if (world_.now() < faulty_until_) return health_;
  LoseUnsynced();
  ++reopenings_;
  world_.Count(Event::kRecovery);
  return health_ = OkStatus();
}

void MemoryDatabase::LoseUnsynced() {
  const Disk::WriteNumber kept = world_.dice.Between(disk_.synced(), disk_.written());
  if (kept < disk_.written()) world_.Count(Event::kUnsyncedDropped);
  disk_.KeepThrough(kept);
}

}  // namespace terse::simulation
