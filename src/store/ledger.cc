#include "store/ledger.h"

#include <algorithm>
#include <string>
#include <utility>

#include "store/keys.h"
#include "terse/base/bytes.h"

namespace terse::store {

StatusOr<std::unique_ptr<Ledger>> Ledger::Open(Database& database, uint8_t slot, const Clock& clock,
                                               Entropy& entropy) {
  std::unique_ptr<Ledger> ledger(new Ledger(database, slot, clock, entropy));
  TERSE_TRY(ledger->BeginEpoch());
  ledger->MarkDurable(ledger->head_);  // Opening a database writes out whatever it replays.
  return ledger;
}

Status Ledger::BeginEpoch() {
  std::optional<std::string> stored;
  TERSE_TRY(database_.Read([&](Reader& reader) { stored = reader.Get(Table::kMeta, kHeadKey); }));
  ByteReader in(stored ? std::string_view(*stored) : std::string_view());
  head_ = {.index = in.Fixed64(), .stamp = in.Fixed64()};
  last_ = {.node = stored ? in.Fixed64() : random_.Next(), .epoch = random_.Next()};
  if (stored && !in.ok()) return Corrupt("the head of the change log is damaged");
  stamps_.Observe(head_.stamp);
  return OkStatus();
}

Status Ledger::Commit(absl::FunctionRef<void(Transaction&)> plan) {
  TERSE_TRY(database_.health());
  TERSE_TRY(recovered_);
  std::optional<Transaction> transaction;
  TERSE_TRY(database_.Read([&](Reader& committed) {
    plan(transaction.emplace(committed, indexers_, stamps_, clock_.Now()));
    committed.Fail(transaction->status());
  }));
  if (!transaction->changes_.empty()) {
    const Head next = AppendEntry(*transaction);
    TERSE_TRY(database_.Write(transaction->writes_));
    head_ = next;
    ++last_.sequence;
  } else if (!std::ranges::all_of(transaction->writes_, &Transaction::Writes::empty)) {
    TERSE_TRY(database_.Write(transaction->writes_));
  }
  for (auto& action : transaction->on_commit_) action();
  return OkStatus();
}

Head Ledger::AppendEntry(Transaction& transaction) {
  const Head next = {head_.index + 1, stamps_.Next(transaction.now())};
  std::string entry;
  AppendEntryHeader(entry, {last_.node, last_.epoch, last_.sequence + 1}, next.stamp);
  entry += transaction.changes_;
  transaction.Put(Table::kLog, Fixed64(next.index), std::move(entry));
  transaction.Put(Table::kMeta, std::string(kHeadKey),
                  Fixed64(next.index) + Fixed64(next.stamp) + Fixed64(last_.node));
  return next;
}

Status Ledger::Sync(const Head& head) {
  TERSE_TRY(database_.Sync());
  MarkDurable(head);
  return OkStatus();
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
  return reopened;
}

}  // namespace terse::store
