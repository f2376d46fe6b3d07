#include "store/write_queue.h"

#include <utility>

#include "terse/base/log.h"
#include "terse/base/threads.h"
#include "terse/base/units.h"

namespace terse::store {
namespace {

using namespace std::chrono_literals;

constexpr size_t kBatchBytes = 2 * kMiB;
constexpr size_t kBookkeepingBytes = 512;  // Per write, so that empty ones are bounded too.
constexpr Duration kHealthCheckPeriod = 250ms;
constexpr Duration kRecoveryPeriod = 1s;

size_t WeightOf(const QueuedWrite& write) { return write.bytes() + kBookkeepingBytes; }

}  // namespace

WriteQueue::WriteQueue(Database& database, Ledger& ledger, const Clock& clock, size_t max_bytes)
    : database_(database),
      ledger_(ledger),
      clock_(clock),
      max_bytes_(max_bytes),
      committer_([this] { CommitLoop(); }),
      syncer_([this] { SyncLoop(); }) {}

void WriteQueue::Submit(std::unique_ptr<QueuedWrite> write) {
  std::unique_lock lock(mutex_);
  // An empty queue takes a write of any size, so that none is refused for ever.
  // One that holds nothing here, such as a peer's entries, is the last to be refused.
  const size_t limit = write->bytes() > 0 ? max_bytes_ : 2 * max_bytes_;
  if (closing_ || (queued_bytes_ > 0 && queued_bytes_ + WeightOf(*write) > limit)) {
    const char* why = closing_ ? "the server is stopping" : "the write queue is full";
    lock.unlock();
    write->Finish(Unavailable(why));
    return;
  }
  queued_bytes_ += WeightOf(*write);
  waiting_.push_back(std::move(write));
  lock.unlock();
  to_commit_.notify_one();
}

void WriteQueue::Close() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  to_commit_.notify_one();
  committer_ = {};
  syncer_ = {};
}

void WriteQueue::AwaitDurableAfter(LogIndex index, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  synced_.wait(lock, stop, [&] { return ledger_.durable_index() > index; });
}

size_t WriteQueue::queued_bytes() const {
  const std::scoped_lock lock(mutex_);
  return queued_bytes_;
}

void WriteQueue::CommitLoop() {
  BecomeBackgroundThread("commit");
  std::unique_lock lock(mutex_);
  while (!closing_ || !waiting_.empty()) {
    to_commit_.wait_for(lock, kHealthCheckPeriod, [this] { return closing_ || !waiting_.empty(); });
    Batch batch = TakeBatch();
    lock.unlock();
    RecoverIfFailed();
    if (!batch.empty()) Commit(std::move(batch));
    lock.lock();
  }
  committed_all_ = true;
  to_sync_.notify_one();
}

WriteQueue::Batch WriteQueue::TakeBatch() {
  Batch batch;
  for (size_t bytes = 0; !waiting_.empty() && bytes < kBatchBytes; waiting_.pop_front()) {
    bytes += WeightOf(*waiting_.front());
    batch.push_back(std::move(waiting_.front()));
  }
  return batch;
}

void WriteQueue::Commit(Batch batch) {
  size_t bytes = 0;
  for (const auto& write : batch) bytes += WeightOf(*write);
  const Status committed = ledger_.Commit([&batch](Transaction& transaction) {
    for (const auto& write : batch) write->Plan(transaction);
  });
  if (!committed.ok()) {
    Finish(batch, bytes, committed);
    return;
  }
  for (auto& write : batch) {
    if (write->ack() == Ack::kMemory) std::exchange(write, nullptr)->Finish(OkStatus());
  }
  std::erase(batch, nullptr);
  {
    const std::scoped_lock lock(mutex_);
    std::ranges::move(batch, std::back_inserter(unsynced_.writes));
    unsynced_.bytes += bytes;
    unsynced_.head = ledger_.head();
  }
  to_sync_.notify_one();
}

void WriteQueue::RecoverIfFailed() {
  const Status health = database_.health();
  if (health.ok() && !next_recovery_) return;
  if (!next_recovery_) {
    LogError(StrFormat("writes are paused, and redirects go on: %s", MessageOf(health)));
  } else if (clock_.Elapsed() < *next_recovery_) {
    return;
  }
  next_recovery_ = clock_.Elapsed() + kRecoveryPeriod;
  {
    // A sync after reopening would vouch for writes that the reopening lost.
    std::unique_lock lock(mutex_);
    synced_.wait(lock, [this] { return unsynced_.bytes == 0 && !syncing_; });
  }
  if (!ledger_.Recover().ok()) return;
  next_recovery_.reset();
  LogInfo("the store has recovered, and takes writes again");
  const std::scoped_lock lock(mutex_);
  synced_.notify_all();
}

void WriteQueue::SyncLoop() {
  BecomeBackgroundThread("sync");
  std::unique_lock lock(mutex_);
  for (;;) {
    to_sync_.wait(lock, [this] { return unsynced_.bytes > 0 || committed_all_; });
    if (unsynced_.bytes == 0) return;
    Unsynced taken = std::exchange(unsynced_, {});
    syncing_ = true;
    lock.unlock();
    const auto answer = [&](const Status& synced) { Finish(taken.writes, taken.bytes, synced); };
    ledger_.Sync(taken.head, answer).IgnoreError();
    taken.writes.clear();
    lock.lock();
    syncing_ = false;
    synced_.notify_all();
  }
}

void WriteQueue::Finish(const Batch& batch, size_t bytes, const Status& stored) {
  {
    const std::scoped_lock lock(mutex_);
    queued_bytes_ -= bytes;
  }
  const Status outcome = Within("cannot store the change", stored);
  for (const auto& write : batch) write->Finish(outcome);
}

}  // namespace terse::store
