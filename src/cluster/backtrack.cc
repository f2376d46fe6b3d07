#include "cluster/backtrack.h"

#include <utility>

namespace terse::cluster {

Backtrack::Backtrack(store::Reader& snapshot, store::Frontier theirs)
    : theirs_(std::move(theirs)),
      unmet_(store::ReadFrontier(snapshot).Beyond(theirs_)),
      index_(store::ReadHead(snapshot).index) {}

bool Backtrack::Step(store::Reader& reader, size_t max_bytes,
                     absl::FunctionRef<void(const store::EncodedEntry&)> visit) {
  if (!theirs_.Covers(store::ReadFloor(reader))) return false;
  const store::LogIndex trimmed = store::ReadTrimmed(reader).index;
  for (size_t bytes = 0; !done() && bytes < max_bytes; --index_) {
    if (index_ <= trimmed) return false;
    const std::string encoded = store::ReadEncodedEntry(reader, index_);
    const std::optional<store::EncodedEntry> entry = store::EncodedEntry::Split(encoded);
    if (!entry) return false;
    bytes += encoded.size();
    if (theirs_.Has(entry->position)) continue;
    visit(*entry);
    const auto& [origin, sequence] = entry->position;
    if (sequence == theirs_.LastOf(origin) + 1) unmet_.Forget(origin);
  }
  return true;
}

}  // namespace terse::cluster
