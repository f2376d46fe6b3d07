// The write-behind queue. One thread commits whatever has gathered as one batch, and a second
// syncs whatever has been committed with one fsync. So a slow disk makes batches larger, and never
// delays a write that asked for no durability.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <memory>
#include <mutex>
#include <stop_token>
#include <thread>
#include <vector>

#include "store/database.h"
#include "store/ledger.h"
#include "store/queue.h"

namespace terse::store {

class WriteQueue final : public Queue {
 public:
  WriteQueue(Database& database, Ledger& ledger, const Clock& clock, size_t max_bytes);
  ~WriteQueue() override { Close(); }

  void Submit(std::unique_ptr<QueuedWrite> write) override;
  void Close() override;
  void AwaitDurableAfter(LogIndex index, const std::stop_token& stop) override;
  size_t queued_bytes() const override;

 private:
  using Batch = std::vector<std::unique_ptr<QueuedWrite>>;

  // Committed, and waiting for the next fsync.
  struct Unsynced {
    Batch writes;
    size_t bytes = 0;
    Head head;
  };

  void CommitLoop();
  Batch TakeBatch();
  void Commit(Batch batch);
  void RecoverIfFailed();
  void SyncLoop();
  void Finish(const Batch& batch, size_t bytes, const Status& stored);

  Database& database_;
  Ledger& ledger_;
  const Clock& clock_;
  const size_t max_bytes_;
  std::optional<Duration> next_recovery_;  // Set while writes are paused.

  mutable std::mutex mutex_;
  std::condition_variable to_commit_;
  std::condition_variable to_sync_;
  std::condition_variable_any synced_;
  std::deque<std::unique_ptr<QueuedWrite>> waiting_;
  Unsynced unsynced_;
  size_t queued_bytes_ = 0;  // Of every write from Submit until its fsync.
  bool syncing_ = false;
  bool closing_ = false;
  bool committed_all_ = false;

  std::jthread committer_;
  std::jthread syncer_;
};

}  // namespace terse::store
