// Commits transactions together with their log entries. It starts no thread and waits for nothing
// but the database, so that it can be driven step by step.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include <absl/functional/function_ref.h>

#include "store/database.h"
#include "terse/base/clock.h"
#include "terse/base/random.h"
#include "terse/store/log_entry.h"
#include "terse/store/transaction.h"

namespace terse::store {

// How far the log has come.
struct Head {
  LogIndex index = 0;
  Stamp stamp = 0;
};

// One thread at a time may call Commit, Recover or head. Sync may run beside Commit, and the
// durable_ methods beside anything.
class Ledger {
 public:
  static StatusOr<std::unique_ptr<Ledger>> Open(Database& database, uint8_t slot,
                                                const Clock& clock, Entropy& entropy);

  // Only before the first Commit. `indexer` must outlive the last one.
  void Register(Kind kind, Indexer& indexer) { indexers_.at(static_cast<size_t>(kind)) = &indexer; }

  // Runs `plan` and makes its writes readable. If a read or the write fails, none is.
  Status Commit(absl::FunctionRef<void(Transaction&)> plan);
  // Makes every earlier Commit durable. `head` is head() as of the last of them.
  Status Sync(const Head& head);
  // After a failure, reopens the database and begins a new epoch. Until that has worked, Commit
  // fails.
  Status Recover();

  const Head& head() const { return head_; }
  LogIndex durable_index() const { return durable_index_; }
  Stamp durable_stamp() const { return durable_stamp_; }

 private:
  Ledger(Database& database, uint8_t slot, const Clock& clock, Entropy& entropy)
      : database_(database), clock_(clock), random_(entropy), stamps_(slot, random_.Next()) {}

  Status Reopen();
  Status BeginEpoch();
  void MarkDurable(const Head& head);
  Head AppendEntry(Transaction& transaction);

  Database& database_;
  const Clock& clock_;
  Random random_;
  StampClock stamps_;
  Indexers indexers_{};
  Position last_;  // Of this node's latest entry.
  Head head_;
  Status recovered_;
  bool caches_stale_ = false;  // They may hold writes that a reopening lost.
  std::atomic<LogIndex> durable_index_ = 0;
  std::atomic<Stamp> durable_stamp_ = 0;
};

}  // namespace terse::store
