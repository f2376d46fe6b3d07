#include "terse/store/derived.h"

#include <utility>

#include "store/keys.h"
#include "terse/store/change_log.h"
#include "terse/store/follower.h"

namespace terse::store {
namespace {

constexpr std::string_view kCopiesCounter = "copies";
// A cursor by this name says that the latest copy is whole.
constexpr std::string_view kAdoption = "adoption";
constexpr std::string_view kClearedKey = "adoption/cleared";
constexpr size_t kBytesPerStep = kMiB;

// Moves staged keys from `from` on. Returns where to go on; empty at the end.
std::string MoveSome(Transaction& transaction, const Derived& derived, std::string_view from) {
  const std::string copy = Fixed64(transaction.GetCounter(kCopiesCounter));
  std::vector<std::string> moved;
  std::string next;
  size_t bytes = 0;
  transaction.Scan(Table::kStaged, copy, from, [&](std::string_view place, std::string_view value) {
    if (bytes >= kBytesPerStep) {
      next = place;
      return false;
    }
    bytes += place.size() + value.size();
    const auto table = static_cast<Table>(place.front());
    if (auto local = derived.localise(table, place.substr(1), value)) {
      transaction.Put(table, std::string(place.substr(1)), *std::move(local));
    }
    moved.push_back(std::string(copy).append(place));
    return true;
  });
  for (std::string& key : moved) transaction.Erase(Table::kStaged, std::move(key));
  return next;
}

}  // namespace

uint64_t BeginStaging(Transaction& transaction) {
  transaction.EraseCommitted(Table::kStaged, "");
  transaction.AddToCounter(kCopiesCounter, 1);
  return transaction.GetCounter(kCopiesCounter);
}

void Stage(Transaction& transaction, uint64_t copy, Table table, std::string_view key,
           std::string value) {
  transaction.Put(Table::kStaged, (Fixed64(copy) + static_cast<char>(table)).append(key),
                  std::move(value));
}

void FinishStaging(Transaction& transaction) {
  SaveCursor(transaction, kAdoption, ReadTrimmed(transaction).index);
}

bool AwaitsAdoption(Reader& reader) { return ReadCursor(reader, kAdoption).has_value(); }

Status Adopt(Store& store, const Derived& derived, const std::stop_token& stop) {
  TERSE_ASSIGN(const bool awaited, store.Read(AwaitsAdoption));
  if (!awaited) return OkStatus();
  TERSE_TRY(store.WriteAndWait([&derived](Transaction& transaction) {
    if (transaction.Get(Table::kMeta, kClearedKey)) return OkStatus();
    transaction.Put(Table::kMeta, std::string(kClearedKey), "");
    for (const auto& [table, prefix] : derived.spaces) transaction.EraseCommitted(table, prefix);
    return OkStatus();
  }));
  std::string from;
  do {
    if (stop.stop_requested()) return Unavailable("the server is stopping");
    TERSE_ASSIGN(from, store.WriteAndWait([&](Transaction& transaction) {
      return StatusOr<std::string>(MoveSome(transaction, derived, from));
    }));
  } while (!from.empty());
  return store.WriteAndWait([&derived](Transaction& transaction) {
    SaveCursor(transaction, derived.follower, ReadTrimmed(transaction).index);
    transaction.Erase(Table::kMeta, CursorKey(kAdoption));
    transaction.Erase(Table::kMeta, std::string(kClearedKey));
    transaction.EraseCommitted(Table::kStaged, "");
    return OkStatus();
  });
}

}  // namespace terse::store
