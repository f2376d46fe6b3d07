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

Frontier Frontier::Beyond(const Frontier& other) const {
  Frontier beyond;
  for (const auto& [origin, last] : last_) {
    if (last > other.LastOf(origin)) beyond.Add({origin, last});
  }
  return beyond;
}

uint64_t Frontier::CountBeyond(const Frontier& other) const {
  uint64_t count = 0;
  for (const auto& [origin, last] : last_) count += last - std::min(last, other.LastOf(origin));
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
