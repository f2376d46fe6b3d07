#include "terse/store/write_set.h"

#include <array>
#include <cstdint>
#include <utility>

#include <boost/sort/pdqsort/pdqsort.hpp>

#include "terse/base/bytes.h"

namespace terse::store {
namespace {

// Orders as the key does, where two differ.
uint64_t StartOf(std::string_view key) {
  std::array<char, sizeof(uint64_t)> start{};
  key.copy(start.data(), start.size());
  return ByteReader({start.data(), start.size()}).Fixed64();
}

}  // namespace

void WriteSet::Set(std::string key, std::optional<std::string> value) {
  Write& write = writes_.emplace_back(Write{std::move(key), std::move(value)});
  const auto [place, added] = by_key_.try_emplace(write.key, &write);
  if (!added) {
    place->second->value = std::move(write.value);
    writes_.pop_back();
  } else if (ordered_) {
    ordered_->emplace(write.key, &write);
  }
}

const WriteSet::Write* WriteSet::Find(std::string_view key) const {
  const auto found = by_key_.find(key);
  return found != by_key_.end() ? found->second : nullptr;
}

const WriteSet::Ordered& WriteSet::ordered() {
  if (!ordered_) ordered_.emplace(by_key_.begin(), by_key_.end());
  return *ordered_;
}

std::vector<const WriteSet::Write*> WriteSet::Sorted() const {
  std::vector<std::pair<uint64_t, const Write*>> keyed;
  keyed.reserve(writes_.size());
  for (const Write& write : writes_) keyed.emplace_back(StartOf(write.key), &write);
  boost::sort::pdqsort(keyed.begin(), keyed.end(), [](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first : a.second->key < b.second->key;
  });
  std::vector<const Write*> sorted;
  sorted.reserve(keyed.size());
  for (const auto& [start, write] : keyed) sorted.push_back(write);
  return sorted;
}

}  // namespace terse::store
