// What one transaction has written to one table.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>

namespace terse::store {

// Most transactions only put and get, so it keeps its keys in order only once it has been scanned.
class WriteSet {
 public:
  struct Write {
    std::string key;
    std::optional<std::string> value;  // None for an erased key.
  };
  using Ordered = absl::btree_map<std::string_view, const Write*>;

  void Set(std::string key, std::optional<std::string> value);
  const Write* Find(std::string_view key) const;
  const Ordered& ordered();
  std::vector<const Write*> Sorted() const;

  // Each key once, in no order.
  auto begin() const { return writes_.begin(); }
  auto end() const { return writes_.end(); }
  bool empty() const { return writes_.empty(); }

 private:
  std::deque<Write> writes_;  // They never move.
  absl::flat_hash_map<std::string_view, Write*> by_key_;
  std::optional<Ordered> ordered_;
};

}  // namespace terse::store
