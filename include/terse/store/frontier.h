// Which log entries a node has, whoever wrote them.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <absl/container/btree_map.h>

namespace terse::store {

// One opening of one node's store. The epoch is drawn at random, so a restored or copied node never
// repeats an origin.
struct Origin {
  auto operator<=>(const Origin&) const = default;

  uint64_t node = 0;
  uint64_t epoch = 0;
};

// An entry's identity on every node.
struct Position {
  bool operator==(const Position&) const = default;
  // False for an entry that holds part of a snapshot, which is for this node's followers only.
  bool shipped() const { return sequence != 0; }

  Origin origin;
  uint64_t sequence = 0;  // From 1 for each origin.
};

// Entries of one origin are taken in order, so the last one stands for all.
class Frontier {
 public:
  static std::optional<Frontier> Decode(std::string_view bytes);
  std::string Encode() const;

  uint64_t LastOf(const Origin& origin) const;
  bool Has(const Position& position) const { return position.sequence <= LastOf(position.origin); }
  bool Covers(const Frontier& other) const { return other.CountBeyond(*this) == 0; }
  // The origins in which this is further than `other`.
  Frontier Beyond(const Frontier& other) const;
  uint64_t CountBeyond(const Frontier& other) const;

  void Add(const Position& position);
  void Add(const Frontier& other);
  void Forget(const Origin& origin) { last_.erase(origin); }

  bool empty() const { return last_.empty(); }
  auto begin() const { return last_.begin(); }
  auto end() const { return last_.end(); }

 private:
  template <typename Visit>
  void ForEachBeyond(const Frontier& other, Visit visit) const;

  absl::btree_map<Origin, uint64_t> last_;
};

}  // namespace terse::store
