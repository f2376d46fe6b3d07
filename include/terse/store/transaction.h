// Changing the store.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <absl/functional/any_invocable.h>

#include "terse/base/clock.h"
#include "terse/store/frontier.h"
#include "terse/store/reader.h"
#include "terse/store/record.h"
#include "terse/store/stamp.h"
#include "terse/store/write_set.h"

namespace terse::store {

class Transaction;

// Keeps what is derived from one kind of record in step with it: indexes, counters and caches.
// Called on the committing thread.
class Indexer {
 public:
  virtual ~Indexer() = default;
  // A record changed. `before` is null for a new one.
  virtual void Update(Transaction& transaction, std::string_view key, const Record* before,
                      const Record& after) = 0;
  // Recovery from a disk failure took back writes that had been readable but not yet durable.
  // Anything cached may be wrong.
  virtual void Reset(Reader& reader) = 0;
};

using Indexers = std::array<Indexer*, 256>;  // By Kind.

// What one transaction changes in the database.
struct Mutations {
  std::vector<std::pair<Table, std::string>> erased_prefixes;  // These go first.
  std::array<WriteSet, kTableCount> writes;
};

// One batch of writes, which commits as a whole. Its reads see its own writes, and nothing else
// writes meanwhile. There is no undo, so a caller checks first and changes last.
class Transaction final : public Reader {
 public:
  Transaction(Reader& committed, const Indexers& indexers, StampClock& stamps, Time now)
      : committed_(committed), indexers_(indexers), stamps_(stamps), now_(now) {}

  std::optional<std::string> Get(Table table, std::string_view key) override;
  void Scan(Table table, std::string_view prefix, std::string_view from, Visitor visit) override;
  uint64_t GetCounter(std::string_view name) override { return CounterOf(name).value; }

  Time now() const { return now_; }
  Stamp NextStamp() { return stamps_.Next(now_); }
  // For an edit, which must beat what it replaces even if a wrong clock stamped that.
  Stamp StampAfter(Stamp earlier) { return stamps_.NextAfter(earlier, now_); }

  // The only way in which a record changes: merges `incoming` into the stored record, updates its
  // indexes and logs the result. Does nothing if the stored record already has it all.
  void Apply(Kind kind, std::string_view key, Record incoming);
  // The same, less the read, for a key made from NextStamp, which no record can have yet.
  void ApplyNew(Kind kind, std::string_view key, Record record);
  // Logs an event, which is not stored anywhere else.
  void Publish(Kind kind, std::string_view key, const Record& record);

  // Applies an encoded entry from another node, and logs it under its own position. Does nothing
  // if the store has it. Fails if it is malformed, or an earlier one of its origin is missing.
  Status Replay(std::string_view entry);
  // For a snapshot, whose entries are not shipped on. Absorb applies encoded changes, and
  // may log those that are news. Recount only logs them. Skip adds what the snapshot stood for to
  // the frontier.
  Status Absorb(std::string_view changes, bool logged);
  Status Recount(std::string_view changes);
  void Skip(const Frontier& entries);

  // For derived and node-local data, which is not logged.
  void Put(Table table, std::string key, std::string value);
  void Erase(Table table, std::string key);
  // Erases the committed keys that start with `prefix`. This transaction's reads still see them.
  // In an index, a prefix of more than one byte fails the transaction: see tuning.cc.
  void EraseCommitted(Table table, std::string prefix);
  void AddToCounter(std::string_view name, int64_t amount);
  // Runs after every plan, so that an indexer can change records.
  void Afterwards(absl::AnyInvocable<void()> action) { afterwards_.push_back(std::move(action)); }
  // Runs once the batch is readable, and before any of its writes is answered.
  void OnCommit(absl::AnyInvocable<void()> action) { on_commit_.push_back(std::move(action)); }

 private:
  friend class Ledger;

  struct Received {
    Position position;
    std::string changes;
  };

  struct Counter {
    std::string name;
    uint64_t committed = 0;
    uint64_t value = 0;
  };
  // The committed records of one kind within a range of keys, where a scan found few.
  struct Span {
    Kind kind{};
    std::string first;
    std::string last;
    std::vector<std::string> keys;  // In order.
  };

  Counter& CounterOf(std::string_view name);
  // Runs what was put off until the end.
  void Finish();
  std::optional<Span> ScanAround(std::string_view changes);
  bool IsNew(const Span& span, Kind kind, std::string_view key);
  // Each appends the result to `log`, unless that is null.
  Status ApplyAll(std::string_view changes, std::string* log);
  void Merge(Kind kind, std::string_view key, Record incoming, std::string* log);
  void Replace(Kind kind, std::string_view key, const Record* before, Record after,
               std::string* log);
  void Observe(Stamp stamp);
  WriteSet& writes(Table table) { return mutations_.writes.at(static_cast<size_t>(table)); }

  Reader& committed_;
  const Indexers& indexers_;
  StampClock& stamps_;
  const Time now_;
  Mutations mutations_;
  std::array<std::optional<std::string>, kTableCount> last_absent_;
  std::vector<Counter> counters_;   // A batch changes a few of them, each many times.
  std::vector<Received> received_;  // Logged first, since the changes below may rest on them.
  std::string changes_;             // Encoded, for this node's own entry.
  std::vector<absl::AnyInvocable<void()>> afterwards_;
  std::vector<absl::AnyInvocable<void()>> on_commit_;
};

}  // namespace terse::store
