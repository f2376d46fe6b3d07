#include "cluster/backtrack.h"

namespace terse::cluster {

std::optional<store::LogIndex> Backtrack(
    store::Reader& snapshot, const store::Frontier& theirs, size_t max_bytes,
    absl::FunctionRef<void(const store::EncodedEntry&)> visit) {
  // The origins whose first lacking entry is further back.
  store::Frontier unmet = store::ReadFrontier(snapshot).Beyond(theirs);
  const store::LogIndex trimmed = store::ReadTrimmed(snapshot).index;
  store::LogIndex index = store::ReadHead(snapshot).index;
  for (size_t bytes = 0; !unmet.empty(); --index) {
    if (index <= trimmed || bytes >= max_bytes) return std::nullopt;
    const std::string encoded = store::ReadEncodedEntry(snapshot, index);
    const std::optional<store::EncodedEntry> entry = store::EncodedEntry::Split(encoded);
    if (!entry) return std::nullopt;
    bytes += encoded.size();
    if (theirs.Has(entry->position)) continue;
    visit(*entry);
    const auto& [origin, sequence] = entry->position;
    if (sequence == theirs.LastOf(origin) + 1) unmet.Forget(origin);
  }
  return index;
}

}  // namespace terse::cluster
