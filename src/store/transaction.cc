#include "terse/store/transaction.h"

#include <algorithm>
#include <utility>

#include "store/keys.h"
#include "terse/base/bytes.h"
#include "terse/store/log_entry.h"

namespace terse::store {
namespace {

Status MalformedChange() { return Malformed("a change from another node is malformed"); }

// Kind 0 is where tombstones are kept.
bool AreWellFormed(std::string_view changes) {
  return ForEachChange(changes, [](Kind kind, std::string_view /*key*/, std::string_view record) {
    return kind != Kind{} && Record::IsWellFormed(record);
  });
}

}  // namespace

std::optional<std::string> Transaction::Get(Table table, std::string_view key) {
  if (const WriteSet::Write* pending = writes(table).Find(key)) return pending->value;
  // A key is often checked for being free, and then read again to be indexed.
  std::optional<std::string>& last_absent = last_absent_.at(static_cast<size_t>(table));
  if (last_absent == key) return std::nullopt;
  std::optional<std::string> value = committed_.Get(table, key);
  Fail(committed_.status());
  if (!value) last_absent = key;
  return value;
}

void Transaction::Scan(Table table, std::string_view prefix, std::string_view from, Visitor visit) {
  const WriteSet::Ordered& written = writes(table).ordered();
  auto pending = written.lower_bound(std::string(prefix).append(from));
  bool go_on = true;
  // Visits the pending writes up to and including `last`. Returns whether one has that very key.
  const auto visit_pending = [&](std::optional<std::string_view> last) {
    for (; go_on && pending != written.end() && pending->first.starts_with(prefix);) {
      const std::string_view key = pending->first.substr(prefix.size());
      if (last && key > *last) break;
      if (const auto& value = pending->second->value) go_on = visit(key, *value);
      ++pending;
      if (key == last) return true;
    }
    return false;
  };
  committed_.Scan(table, prefix, from, [&](std::string_view key, std::string_view value) {
    if (!visit_pending(key) && go_on) go_on = visit(key, value);
    return go_on;
  });
  visit_pending(std::nullopt);
  Fail(committed_.status());
}

void Transaction::Apply(Kind kind, std::string_view key, Record incoming) {
  Merge(kind, key, std::move(incoming), &changes_);
}

void Transaction::ApplyNew(Kind kind, std::string_view key, Record record) {
  Replace(kind, key, nullptr, std::move(record), &changes_);
}

void Transaction::Publish(Kind kind, std::string_view key, const Record& record) {
  AppendChange(changes_, kind, key, record.bytes());
}

Status Transaction::Replay(std::string_view entry) {
  const std::optional<EncodedEntry> split = EncodedEntry::Split(entry);
  if (!split) return MalformedChange();
  const auto& [origin, sequence] = split->position;
  std::string key = OriginKey(kFrontierPrefix, origin);
  const uint64_t last = NumberIn(Get(Table::kMeta, key).value_or(""));
  if (sequence <= last) return OkStatus();
  if (sequence != last + 1) return Malformed("a log entry came before an earlier one");
  TERSE_TRY(ApplyAll(split->changes, nullptr));
  Observe(split->stamp);
  Put(Table::kMeta, std::move(key), Varint(sequence));
  received_.push_back({split->position, std::string(split->changes)});
  return OkStatus();
}

Status Transaction::Absorb(std::string_view changes, bool logged) {
  std::string news;
  TERSE_TRY(ApplyAll(changes, logged ? &news : nullptr));
  if (!news.empty()) received_.push_back({{}, std::move(news)});
  return OkStatus();
}

Status Transaction::Recount(std::string_view changes) {
  if (!AreWellFormed(changes)) return MalformedChange();
  received_.push_back({{}, std::string(changes)});
  return OkStatus();
}

void Transaction::Skip(const Frontier& entries) {
  const Frontier skipped = entries.Beyond(ReadFrontier(*this));
  RaisePositions(*this, kFrontierPrefix, skipped);
  RaisePositions(*this, kFloorPrefix, skipped);
  received_.emplace_back();  // Marks the place, for whoever ships the log.
}

Status Transaction::ApplyAll(std::string_view changes, std::string* log) {
  if (!AreWellFormed(changes)) return MalformedChange();
  const std::optional<Span> span = ScanAround(changes);
  ForEachChange(changes, [&](Kind kind, std::string_view key, std::string_view encoded) {
    if (IsEvent(kind)) return true;
    Record record = *Record::Decode(std::string(encoded));
    if (span && IsNew(*span, kind, key)) {
      Observe(record.LatestStamp());
      Replace(kind, key, nullptr, std::move(record), log);
    } else {
      Merge(kind, key, std::move(record), log);
    }
    return true;
  });
  return OkStatus();
}

// Many changes are usually new records with neighbouring ids, so one scan saves two reads for each.
std::optional<Transaction::Span> Transaction::ScanAround(std::string_view changes) {
  constexpr size_t kWorthAScan = 16;
  Span span;
  size_t count = 0;
  ForEachChange(changes, [&](Kind kind, std::string_view key, std::string_view /*record*/) {
    if (count == 0 && !IsEvent(kind)) span = {kind, std::string(key), std::string(key), {}};
    if (kind != span.kind) return true;
    if (key < span.first) span.first = key;
    if (key > span.last) span.last = key;
    ++count;
    return true;
  });
  if (count < kWorthAScan) return std::nullopt;
  const auto add = [&](std::string_view key, std::string_view /*record*/) {
    if (key <= span.last) span.keys.emplace_back(key);
    return key < span.last && span.keys.size() <= 4 * count;
  };
  committed_.Scan(TableOf(span.kind), RecordKey(span.kind, ""), span.first, add);
  committed_.Scan(TableOf(span.kind), TombstoneKey(span.kind, ""), span.first, add);
  Fail(committed_.status());
  if (span.keys.size() > 4 * count) return std::nullopt;
  std::ranges::sort(span.keys);
  return span;
}

bool Transaction::IsNew(const Span& span, Kind kind, std::string_view key) {
  const WriteSet& written = writes(TableOf(kind));
  return kind == span.kind && !std::ranges::binary_search(span.keys, key) &&
         written.Find(RecordKey(kind, key)) == nullptr &&
         written.Find(TombstoneKey(kind, key)) == nullptr;
}

void Transaction::Merge(Kind kind, std::string_view key, Record incoming, std::string* log) {
  Observe(incoming.LatestStamp());
  const std::optional<Record> before = GetRecord(kind, key);
  Record after = before ? Record::Merge(*before, incoming) : std::move(incoming);
  if (after != before) Replace(kind, key, before ? &*before : nullptr, std::move(after), log);
}

void Transaction::Replace(Kind kind, std::string_view key, const Record* before, Record after,
                          std::string* log) {
  if (Indexer* indexer = indexers_.at(static_cast<size_t>(kind))) {
    indexer->Update(*this, key, before, after);
  }
  if (log != nullptr) AppendChange(*log, kind, key, after.bytes());
  const bool deleted = after.deleted();
  if (deleted && before != nullptr) Erase(TableOf(kind), RecordKey(kind, key));
  Put(TableOf(kind), deleted ? TombstoneKey(kind, key) : RecordKey(kind, key),
      std::move(after).bytes());
}

void Transaction::Observe(Stamp stamp) {
  if (TimeOf(stamp) <= now_ + kMaxClockLead) stamps_.Observe(stamp);
}

void Transaction::Put(Table table, std::string key, std::string value) {
  writes(table).Set(std::move(key), std::move(value));
}

void Transaction::Erase(Table table, std::string key) {
  writes(table).Set(std::move(key), std::nullopt);
}

void Transaction::EraseCommitted(Table table, std::string prefix) {
  const bool is_index =
      table == Table::kExpiring || table == Table::kLookups || table == Table::kScans;
  if (is_index && prefix.size() > 1)
    Fail(Invalid("an index is erased only by its keys' first byte"));
  mutations_.erased_prefixes.emplace_back(table, std::move(prefix));
}

void Transaction::AddToCounter(std::string_view name, int64_t amount) {
  CounterOf(name).value += amount;
}

Transaction::Counter& Transaction::CounterOf(std::string_view name) {
  const auto found = std::ranges::find(counters_, name, &Counter::name);
  if (found != counters_.end()) return *found;
  const uint64_t committed = Reader::GetCounter(name);
  return counters_.emplace_back(Counter{std::string(name), committed, committed});
}

void Transaction::Finish() {
  while (!afterwards_.empty()) {
    for (auto& action : std::exchange(afterwards_, {})) action();
  }
  for (const auto& [name, committed, value] : counters_) {
    if (value != committed) Put(Table::kMeta, CounterKey(name), Varint(value));
  }
}

}  // namespace terse::store
