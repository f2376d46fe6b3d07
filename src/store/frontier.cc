#include "terse/store/frontier.h"

#include <algorithm>

#include "terse/base/bytes.h"

namespace terse::store {

std::optional<Frontier> Frontier::Decode(std::string_view bytes) {
  Frontier frontier;
  ByteReader in(bytes);
  while (!in.empty()) frontier.Add({{in.Fixed64(), in.Fixed64()}, in.Varint()});
  if (!in.ok()) return std::nullopt;
  return frontier;
}

std::string Frontier::Encode() const {
  std::string out;
  for (const auto& [origin, last] : last_) {
    AppendFixed64(out, origin.node);
    AppendFixed64(out, origin.epoch);
    AppendVarint(out, last);
  }
  return out;
}

uint64_t Frontier::LastOf(const Origin& origin) const {
  const auto found = last_.find(origin);
  return found != last_.end() ? found->second : 0;
}

// Both are walked in step, since an old installation has thousands of origins.
template <typename Visit>
void Frontier::ForEachBeyond(const Frontier& other, Visit visit) const {
  auto theirs = other.begin();
  for (const auto& [origin, last] : last_) {
    while (theirs != other.end() && theirs->first < origin) ++theirs;
    const uint64_t their_last =
        theirs != other.end() && theirs->first == origin ? theirs->second : 0;
    if (last > their_last) visit(Position{origin, last}, last - their_last);
  }
}

Frontier Frontier::Beyond(const Frontier& other) const {
  Frontier beyond;
  ForEachBeyond(other, [&beyond](const Position& last, uint64_t /*by*/) { beyond.Add(last); });
  return beyond;
}

uint64_t Frontier::CountBeyond(const Frontier& other) const {
  uint64_t count = 0;
  ForEachBeyond(other, [&count](const Position& /*last*/, uint64_t by) { count += by; });
  return count;
}

void Frontier::Add(const Position& position) {
  if (!position.shipped()) return;
  uint64_t& last = last_[position.origin];
  last = std::max(last, position.sequence);
}

void Frontier::Add(const Frontier& other) {
  for (const auto& [origin, last] : other.last_) Add({origin, last});
}

}  // namespace terse::store
