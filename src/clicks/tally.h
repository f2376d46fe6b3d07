// Sums of clicks, broken down in every way that statistics show.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "clicks/click.h"

namespace terse::clicks {

// A count for each of some small numbers. Clearing costs only as much as was added.
class Counts {
 public:
  struct Entry {
    uint32_t key;
    uint64_t count;
  };

  void Add(uint32_t key, uint64_t count) {
    uint32_t& place = key < small_places_.size() ? small_places_[key] : large_places_[key];
    if (place == 0) {
      entries_.push_back({key, 0});
      place = entries_.size();
    }
    entries_[place - 1].count += count;
  }
  // Takes away up to `count`, and returns how much was not there.
  uint64_t Remove(uint32_t key, uint64_t count);
  // Moves all but the `keep` largest counts to the key `rest`.
  void Truncate(size_t keep, uint32_t rest);
  void Clear();

  // In no order. After Remove, a count may be 0.
  const std::vector<Entry>& entries() const { return entries_; }

 private:
  std::vector<Entry> entries_;
  // By key: its place in entries_, from 1.
  std::vector<uint32_t> small_places_ = std::vector<uint32_t>(4096);
  absl::flat_hash_map<uint32_t, uint32_t> large_places_;
};

// The order is stored.
enum Dimension : uint8_t {
  kQuarterOfDay,
  kCountry,
  kDevice,
  kBrowser,
  kSystem,
  kReferrer,
  kRegion,
  kDimensions,
};

// Each breakdown adds up to `clicks`, which counts people only.
struct Tally {
  void Add(const Click& click, uint32_t quarter_of_day);
  void Add(const Tally& other);
  // Adds what AppendTo wrote, and returns the clicks in that.
  uint64_t Merge(ByteReader& in);
  // `part` must be included in this.
  void Subtract(const Tally& part);

  // Folds the rarest referrers into `other`, which bounds a row however many there are.
  void AppendTo(std::string& out);
  void Clear();

  uint64_t clicks = 0;
  uint64_t bots = 0;
  uint64_t visitors = 0;  // Only a day's summary stores any.
  std::array<Counts, kDimensions> by;
};

}  // namespace terse::clicks
