// Commits transactions together with their log entries. It starts no thread and waits for nothing
// but the database, so that it can be driven step by step.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <utility>

#include <absl/functional/function_ref.h>

#include "store/database.h"
#include "terse/base/clock.h"
#include "terse/base/random.h"
#include "terse/store/change_log.h"
#include "terse/store/transaction.h"

namespace terse::store {

// One thread at a time may call Commit, Recover or head. Sync may run beside Commit, and the
// methods after head beside anything.
class Ledger {
 public:
  static StatusOr<std::unique_ptr<Ledger>> Open(Database& database, const Options& options,
                                                const Clock& clock, Entropy& entropy);

  // Only before the first Commit. `indexer` must outlive the last one.
  void Register(Kind kind, Indexer& indexer) { indexers_.at(static_cast<size_t>(kind)) = &indexer; }

  // Only before the first Commit. Called after each Sync and Recover that worked.
  void OnDurable(std::function<void()> notify) { on_durable_ = std::move(notify); }

  // Runs `plan` and makes its writes readable. If a read or the write fails, none is.
  Status Commit(absl::FunctionRef<void(Transaction&)> plan);
  // Makes every earlier Commit durable. `head` is head() as of the last of them. `answer` gets the
  // outcome before anyone else is woken, who might take its core.
  Status Sync(
      const Head& head, absl::FunctionRef<void(const Status&)> answer = [](const Status&) {});
  // After a failure, reopens the database and begins a new epoch. Until that has worked, Commit
  // fails.
  Status Recover();

  const Head& head() const { return head_; }
  LogIndex committed_index() const { return committed_index_; }
  LogIndex durable_index() const { return durable_index_; }
  // A stamp beyond the log's own is from another node's disk.
  bool IsDurable(Stamp stamp) const { return stamp <= durable_stamp_ || stamp > logged_stamp_; }
  Origin origin() const { return {node_, epoch_}; }

 private:
  Ledger(Database& database, const Options& options, const Clock& clock, Entropy& entropy)
      : database_(database),
        clock_(clock),
        node_(options.node),
        random_(entropy),
        stamps_(options.slot, random_.Next()) {}

  Status Reopen();
  Status BeginEpoch();
  void MarkDurable(const Head& head);
  void AppendEntry(Transaction& transaction, const Position& position, std::string_view changes,
                   Head& head);

  Database& database_;
  const Clock& clock_;
  const uint64_t node_;
  Random random_;
  StampClock stamps_;
  Indexers indexers_{};
  std::function<void()> on_durable_ = [] {};
  uint64_t sequence_ = 0;  // Of this node's latest entry.
  Head head_;
  Status recovered_;
  bool caches_stale_ = false;  // They may hold writes that a reopening lost.
  std::atomic<uint64_t> epoch_ = 0;
  std::atomic<LogIndex> committed_index_ = 0;
  std::atomic<Stamp> logged_stamp_ = 0;
  std::atomic<LogIndex> durable_index_ = 0;
  std::atomic<Stamp> durable_stamp_ = 0;
};

}  // namespace terse::store
