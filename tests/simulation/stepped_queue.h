// In place of store::WriteQueue: each commit and each sync is a task, with time between them.
#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "simulation/memory_database.h"
#include "simulation/world.h"
#include "store/ledger.h"
#include "store/queue.h"

namespace terse::simulation {

class SteppedQueue final : public store::Queue {
 public:
  SteppedQueue(World& world, Strand& strand, MemoryDatabase& database, store::Ledger& ledger)
      : world_(world), strand_(strand), database_(database), ledger_(ledger) {}

  // Runs code that waits for its writes: each is finished before Submit returns.
  template <typename Function>
  auto Blocking(Function function) {
    blocking_ = true;
    auto result = function();
    blocking_ = false;
    ScheduleSteps();  // The disk may have failed outside a write.
    return result;
  }
  // No sync ends before then, unless something blocks on it.
  void StallUntil(Duration time) { stalled_until_ = time; }

  void Submit(std::unique_ptr<store::QueuedWrite> write) override;
  void Close() override;
  void AwaitDurableAfter(store::LogIndex /*index*/, const std::stop_token& /*stop*/) override {}
  size_t queued_bytes() const override { return 0; }

 private:
  using Batch = std::vector<std::unique_ptr<store::QueuedWrite>>;

  struct Unsynced {
    Batch writes;
    store::Head head;
  };

  void Drain();
  void Commit();
  void BeginSync();
  void EndSync();
  void Recover();
  void ScheduleSteps();
  void Schedule(bool& scheduled, Duration time, void (SteppedQueue::*step)());

  World& world_;
  Strand& strand_;
  MemoryDatabase& database_;
  store::Ledger& ledger_;
  Batch waiting_;
  std::optional<Unsynced> unsynced_;
  std::optional<Unsynced> syncing_;
  Duration stalled_until_{};
  bool commit_scheduled_ = false;
  bool sync_scheduled_ = false;
  bool recovery_scheduled_ = false;
  bool blocking_ = false;
  bool closed_ = false;
};

}  // namespace terse::simulation
