#include "simulation/stepped_queue.h"

namespace terse::simulation {

void SteppedQueue::Submit(std::unique_ptr<store::QueuedWrite> write) {
  if (closed_) {
    write->Finish(Unavailable("the server is stopping"));
    return;
  }
  waiting_.push_back(std::move(write));
  // What the callbacks submit meanwhile takes its turn as usual.
  if (std::exchange(blocking_, false)) {
    Drain();
    blocking_ = true;
  }
  ScheduleSteps();
}

void SteppedQueue::Close() {
  if (!std::exchange(closed_, true)) Drain();
}

void SteppedQueue::Drain() {
  Commit();
  EndSync();
  BeginSync();
  EndSync();
}

void SteppedQueue::Commit() {
  if (waiting_.empty()) return;
  Batch batch = std::exchange(waiting_, {});
  const Status committed = ledger_.Commit([&batch](store::Transaction& transaction) {
    for (const auto& write : batch) write->Plan(transaction);
  });
  if (committed.ok()) {
    if (!unsynced_) unsynced_.emplace();
    unsynced_->head = ledger_.head();
    for (auto& write : batch) {
      if (write->ack() != store::Ack::kMemory) unsynced_->writes.push_back(std::move(write));
    }
  }
  for (const auto& write : batch) {
    if (write) write->Finish(committed);
  }
}

void SteppedQueue::BeginSync() {
  if (syncing_ || !unsynced_) return;
  syncing_.swap(unsynced_);
  database_.BeginSync();
}

void SteppedQueue::EndSync() {
  if (!syncing_) return;
  const Unsynced taken = *std::exchange(syncing_, std::nullopt);
  const Status synced = ledger_.Sync(taken.head);
  for (const auto& write : taken.writes) write->Finish(synced);
}

// A sync after reopening would vouch for writes that the reopening lost.
void SteppedQueue::Recover() {
  if (!syncing_ && !unsynced_) ledger_.Recover().IgnoreError();
}

void SteppedQueue::ScheduleSteps() {
  const Duration now = world_.now();
  BeginSync();
  if (!waiting_.empty() && !commit_scheduled_) {
    Schedule(commit_scheduled_, now + world_.dice.UpTo(world_.scenario.sync / 2),
             &SteppedQueue::Commit);
  }
  if (syncing_ && !sync_scheduled_) {
    Schedule(sync_scheduled_,
             std::max(now, stalled_until_) + world_.dice.Between(0ms, world_.scenario.sync),
             &SteppedQueue::EndSync);
  }
  if (!database_.health().ok() && !recovery_scheduled_) {
    Schedule(recovery_scheduled_, now + 1ms + world_.dice.UpTo(1s), &SteppedQueue::Recover);
  }
}

void SteppedQueue::Schedule(bool& scheduled, Duration time, void (SteppedQueue::*step)()) {
  scheduled = true;
  strand_.At(time, [this, &scheduled, step] {
    (this->*step)();
    scheduled = false;
    ScheduleSteps();
  });
}

}  // namespace terse::simulation
