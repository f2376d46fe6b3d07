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
constexpr size_t kBytesPerStep = kMiB;

// Copies the staged keys from `from` on. Returns where to go on; empty at the end.
std::string CopySome(Transaction& transaction, const Derived& derived, std::string_view from) {
  std::string next;
  size_t bytes = 0;
  const auto copy = [&](std::string_view place, std::string_view value) {
    if (bytes >= kBytesPerStep) {
      next = place;
      return false;
    }
    bytes += place.size() + value.size();
    const auto table = static_cast<Table>(place.front());
    if (auto local = derived.localise(table, place.substr(1), value)) {
      transaction.Put(table, std::string(place.substr(1)), *std::move(local));
    }
    return true;
  };
  transaction.Scan(Table::kStaged, Fixed64(transaction.GetCounter(kCopiesCounter)), from, copy);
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

Status Adopt(Store& store, const Derived& derived) {
  TERSE_ASSIGN(const bool awaited, store.Read(AwaitsAdoption));
  if (!awaited) return OkStatus();
  TERSE_TRY(store.WriteAndWait([&derived](Transaction& transaction) {
    for (const auto& [table, prefix] : derived.spaces) transaction.EraseCommitted(table, prefix);
    return OkStatus();
  }));
  std::string from;
  do {
    TERSE_ASSIGN(from, store.WriteAndWait([&](Transaction& transaction) {
      return StatusOr<std::string>(CopySome(transaction, derived, from));
    }));
  } while (!from.empty());
  return store.WriteAndWait([&derived](Transaction& transaction) {
    SaveCursor(transaction, derived.follower, ReadTrimmed(transaction).index);
    transaction.Erase(Table::kMeta, CursorKey(kAdoption));
    transaction.EraseCommitted(Table::kStaged, "");
    return OkStatus();
  });
}

}  // namespace terse::store
