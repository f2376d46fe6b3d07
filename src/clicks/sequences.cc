#include "clicks/sequences.h"

#include <algorithm>

#include "terse/base/bytes.h"

namespace terse::clicks {

Sequences Sequences::Decode(std::string_view bytes) {
  Sequences sequences;
  for (ByteReader in(bytes); !in.empty();) sequences.ranges_.push_back({in.Varint(), in.Varint()});
  return sequences;
}

std::string Sequences::Encode() const {
  std::string out;
  for (const auto& [first, last] : ranges_) out += Varint(first) + Varint(last);
  return out;
}

bool Sequences::Has(uint64_t sequence) const {
  const auto range = std::ranges::lower_bound(ranges_, sequence, {}, &Range::last);
  return range != ranges_.end() && range->first <= sequence;
}

void Sequences::Add(uint64_t sequence) {
  auto range = ranges_.insert(std::ranges::lower_bound(ranges_, sequence, {}, &Range::last),
                              {sequence, sequence});
  if (const auto next = range + 1; next != ranges_.end() && next->first == sequence + 1) {
    range->last = next->last;
    ranges_.erase(next);
  }
  if (range != ranges_.begin() && (range - 1)->last + 1 == sequence) {
    (range - 1)->last = range->last;
    ranges_.erase(range);
  }
}

}  // namespace terse::clicks
