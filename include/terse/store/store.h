// Durable records, their indexes and the log of their changes.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <thread>
#include <type_traits>
#include <utility>

#include <absl/functional/function_ref.h>

#include "terse/base/clock.h"
#include "terse/base/random.h"
#include "terse/base/status.h"
#include "terse/store/options.h"
#include "terse/store/reader.h"
#include "terse/store/transaction.h"
#include "terse/store/usage.h"
#include "terse/store/write.h"

namespace terse::store {

class Database;
class Ledger;
class Queue;

// Every method is safe from any thread. An event loop may call only Write, ReadFromMemory, and
// those from health to origin; the others wait for the disk.
//
// After a failed write or sync, every write fails and reads go on, until the store finds that the
// disk works again and reopens itself.
class Store {
 public:
  // `clock` and `entropy` must outlive the store.
  static StatusOr<std::unique_ptr<Store>> Open(const Options& options, const Clock& clock,
                                               Entropy& entropy);
  // From its parts, and with no thread of its own.
  Store(Options options, const Clock& clock, std::unique_ptr<Database> database,
        std::unique_ptr<Ledger> ledger, std::unique_ptr<Queue> queue);
  ~Store();

  // Before the first write of `kind`. `indexer` must live until Close has returned.
  void Register(Kind kind, Indexer& indexer);
  // Before the first write. `notify` is called on any thread whenever more may be durable, until
  // Close has returned, and must not block.
  void OnDurable(std::function<void()> notify);
  // Refuses new writes, and makes the accepted ones durable. Reads go on.
  void Close();

  // Lends `read` a Reader, and returns its result as a StatusOr, or a Status if it has none.
  // `read` may not call the store itself: recovery waits for it, and the store for recovery.
  template <typename Function>
  auto Read(Function read) {
    return ReadAs<std::invoke_result_t<Function, Reader&>>(read, Access::kLatest);
  }
  // The same, with every read as of one moment.
  template <typename Function>
  auto ReadSnapshot(Function read) {
    return ReadAs<std::invoke_result_t<Function, Reader&>>(read, Access::kSnapshot);
  }
  // The same, but fails rather than wait for the disk.
  template <typename Function>
  auto ReadFromMemory(Function read) {
    return ReadAs<std::invoke_result_t<Function, Reader&>>(read, Access::kMemory);
  }

  // Must not outlive the store.
  StatusOr<std::unique_ptr<Moment>> Pin();

  // Queues `plan`, which takes a Transaction& and returns a Status or StatusOr. `done` gets that
  // result, or the store's error, on any thread, and must not block.
  template <typename PlanFunction, typename DoneFunction>
  void Write(Ack ack, size_t bytes, PlanFunction plan, DoneFunction done) {
    Submit(std::make_unique<BoundWrite<PlanFunction, DoneFunction>>(ack, bytes, std::move(plan),
                                                                    std::move(done)));
  }
  // The same, waiting for the result.
  template <typename PlanFunction>
  auto WriteAndWait(PlanFunction plan, Ack ack = Ack::kDisk) {
    std::promise<std::invoke_result_t<PlanFunction&, Transaction&>> promise;
    auto result = promise.get_future();
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): it loses track of a moved capture.
    Write(ack, 0, std::move(plan), [promise = std::move(promise)](auto outcome) mutable {
      promise.set_value(std::move(outcome));
    });
    return result.get();
  }

  // Erases derived keys that nothing refers to any more, and frees their space before it returns.
  Status ErasePrefixes(Table table, std::span<const std::string> prefixes);

  // Why every write fails, if it does.
  Status health() const;
  // That, or why writes that bring bytes are refused: a follower keeps the log from being trimmed.
  Status admission() const;
  // Whether the change with this stamp is on disk.
  bool IsDurable(Stamp stamp) const;
  LogIndex committed_index() const;
  LogIndex durable_index() const;
  // Of the entries that this node writes now. It changes when the store is reopened.
  Origin origin() const;
  // Returns once an entry after `index` is durable, or `stop` is requested.
  void AwaitDurableAfter(LogIndex index, const std::stop_token& stop);

  // Keeps the entries after `index`, up to Options::held_log_bytes.
  void HoldLog(LogIndex index) { held_ = index; }
  // Drops the log's entries that are past their retention and that every follower has dealt with.
  // The store does this by itself each minute.
  Status TrimLog();
  // Trims the log and rewrites every file, which purges what was deleted or overwritten.
  Status Compact();
  // Makes Compact give up, now and later.
  void CancelCompaction();

  StatusOr<LogState> log_state();
  Usage usage();
  size_t queued_bytes() const;
  const Options& options() const { return options_; }

 private:
  enum class Access : uint8_t { kLatest, kSnapshot, kMemory };

  template <typename PlanFunction, typename DoneFunction>
  class BoundWrite final : public QueuedWrite {
   public:
    BoundWrite(Ack ack, size_t bytes, PlanFunction plan, DoneFunction done)
        : QueuedWrite(ack, bytes), plan_(std::move(plan)), done_(std::move(done)) {}

    void Plan(Transaction& transaction) override { result_.emplace(plan_(transaction)); }
    void Finish(const Status& stored) override {
      done_(stored.ok() ? *std::move(result_) : Result(stored));
    }

   private:
    using Result = std::invoke_result_t<PlanFunction&, Transaction&>;

    PlanFunction plan_;
    DoneFunction done_;
    std::optional<Result> result_;
  };

  template <typename Result, typename Function>
  std::conditional_t<std::is_void_v<Result>, Status, StatusOr<Result>> ReadAs(Function& read,
                                                                              Access access) {
    if constexpr (std::is_void_v<Result>) {
      return Lend(read, access);
    } else {
      std::optional<Result> result;
      TERSE_TRY(Lend([&](Reader& reader) { result.emplace(read(reader)); }, access));
      return *std::move(result);
    }
  }
  Status Lend(absl::FunctionRef<void(Reader&)> read, Access access);
  void Submit(std::unique_ptr<QueuedWrite> write);
  void KeepHouse();

  const Options options_;
  const Clock& clock_;
  const std::unique_ptr<Database> database_;
  const std::unique_ptr<Ledger> ledger_;
  const std::unique_ptr<Queue> queue_;
  std::atomic<LogIndex> held_;
  mutable std::mutex backlog_mutex_;
  Status backlog_;
  std::atomic<bool> has_backlog_ = false;
  std::mutex compacting_;
  Duration next_purge_{};
  std::jthread housekeeper_;
};

}  // namespace terse::store
