#include "store/ledger.h"

#include <algorithm>
#include <string>
#include <utility>

#include "store/keys.h"
#include "terse/base/bytes.h"

namespace terse::store {
namespace {

// While the log is `lead` ahead of the clock, stamps merely count up from its head. A restored
// store would count through those that it has lost, and use their ids again.
Stamp DrawGap(Duration lead, Random& random) {
  const Duration most = std::min<Duration>(lead / 4, std::chrono::seconds(1));
  if (most <= Duration::zero()) return 0;
  return random.Next() % (static_cast<Stamp>(most.count()) << (kSlotBits + kCounterBits));
}

}  // namespace

StatusOr<std::unique_ptr<Ledger>> Ledger::Open(Database& database, const Options& options,
                                               const Clock& clock, Entropy& entropy) {
  std::unique_ptr<Ledger> ledger(new Ledger(database, options, clock, entropy));
  TERSE_TRY(ledger->BeginEpoch());
  ledger->MarkDurable(ledger->head_);  // Opening a database writes out whatever it replays.
  return ledger;
}

Status Ledger::BeginEpoch() {
  Head stored;
  TERSE_TRY(database_.Read([&stored](Reader& reader) { stored = ReadHead(reader); }));
  head_ = stored;
  committed_index_ = head_.index;
  logged_stamp_ = head_.stamp;
  epoch_ = random_.Next();
  sequence_ = 0;
  stamps_.Observe(head_.stamp + DrawGap(TimeOf(head_.stamp) - clock_.Now(), random_));
  return OkStatus();
}

Status Ledger::Commit(absl::FunctionRef<void(Transaction&)> plan) {
  TERSE_TRY(database_.health());
  TERSE_TRY(recovered_);
  std::optional<Transaction> transaction;
  TERSE_TRY(database_.Read([&](Reader& committed) {
    plan(transaction.emplace(committed, indexers_, stamps_, clock_.Now()));
    transaction->Finish();
    committed.Fail(transaction->status());
  }));
  Head head = head_;
  for (const auto& [position, changes] : transaction->received_) {
    AppendEntry(*transaction, position, changes, head);
  }
  const bool has_own_entry = !transaction->changes_.empty();
  if (has_own_entry) {
    AppendEntry(*transaction, {origin(), sequence_ + 1}, transaction->changes_, head);
    transaction->Put(Table::kMeta, OriginKey(kFrontierPrefix, origin()), Varint(sequence_ + 1));
  }
  if (head.index != head_.index) {
    transaction->Put(Table::kMeta, std::string(kHeadKey), EncodeHead(head));
  }
  logged_stamp_ = head.stamp;
  if (const Mutations& mutations = transaction->mutations_;
      !mutations.erased_prefixes.empty() ||
      !std::ranges::all_of(mutations.writes, &WriteSet::empty)) {
    TERSE_TRY(database_.Write(mutations));
  }
  head_ = head;
  committed_index_ = head.index;
  if (has_own_entry) ++sequence_;
  for (auto& action : transaction->on_commit_) action();
  return OkStatus();
}

void Ledger::AppendEntry(Transaction& transaction, const Position& position,
                         std::string_view changes, Head& head) {
  const Stamp stamp = transaction.NextStamp();
  std::string entry;
  AppendEntryHeader(entry, position, stamp);
  entry += changes;
  head = {head.index + 1, stamp, head.bytes + entry.size()};
  transaction.Put(Table::kLog, Fixed64(head.index), std::move(entry));
}

Status Ledger::Sync(const Head& head, absl::FunctionRef<void(const Status&)> answer) {
  Status synced = database_.Sync();
  if (synced.ok()) MarkDurable(head);
  answer(synced);
  if (synced.ok()) on_durable_();
  return synced;
}

void Ledger::MarkDurable(const Head& head) {
  durable_index_ = head.index;
  durable_stamp_ = head.stamp;
}

Status Ledger::Recover() { return recovered_ = Reopen(); }

Status Ledger::Reopen() {
  const LogIndex readable = head_.index;
  // Even a failed attempt may have reopened the database, for reading.
  Status reopened = database_.Reopen();
  TERSE_TRY(BeginEpoch());
  if (reopened.ok()) MarkDurable(head_);
  if (head_.index != readable) caches_stale_ = true;
  if (caches_stale_) {
    TERSE_TRY(database_.Read([this](Reader& reader) {
      for (Indexer* indexer : indexers_) {
        if (indexer != nullptr) indexer->Reset(reader);
      }
    }));
    caches_stale_ = false;
  }
  if (reopened.ok()) on_durable_();
  return reopened;
}

}  // namespace terse::store
