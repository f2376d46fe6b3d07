// The in-memory cache in front of the store.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <list>
#include <mutex>
#include <random>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <absl/functional/function_ref.h>

#include "terse/base/zero_pages.h"

namespace terse::links {

// A hash table of fixed size whose readers take no lock and write no shared memory, but for two
// bits that count an entry's first three uses. Writers take one lock. A removed entry is freed once
// no reader that could have seen it is still reading.
//
// When the map is full, a key gets in no sooner than its second recent miss, and only in place of
// an entry that has not been used. Use counts decay only while there are too few of those. So a
// scan, even one that repeats each key, leaves what is popular in place.
//
// Keys that share a hash are invalidated together. The hash is that of the folded name, which makes
// an edit reach every spelling of an alias.
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): keeps writers off readers' lines.
class HotMap {
 public:
  class Reader;

  // Taken before reading a value from the store; Offer drops the value if it may be stale by then.
  using Ticket = uint32_t;

  struct Statistics {
    uint64_t entries = 0;
    uint64_t bytes = 0;  // Of the table and the entries.
    uint64_t budget_bytes = 0;
    uint64_t hits = 0;
    uint64_t misses = 0;
  };

  static constexpr unsigned kMaxUses = 3;

  // A budget too small for a table, such as 0, makes a map that holds nothing.
  explicit HotMap(uint64_t budget_bytes);
  // Every Reader must be gone by now.
  ~HotMap();

  static uint64_t HashOf(std::string_view folded_name);

  Ticket TicketFor(uint64_t hash) const { return versions_[hash % versions_.size()]; }
  // May decline, and does so rather than wait for another writer.
  void Offer(uint64_t hash, Ticket ticket, std::string_view key, std::string_view value);
  // Once these return, no later Find gives a value that was read from the store before the call.
  void Invalidate(uint64_t hash);
  void Clear();

  // Visits each key with its count of uses. `visit` must not call the map.
  void ForEachKey(absl::FunctionRef<void(std::string_view key, unsigned uses)> visit) const;
  // Whether a new entry may have to displace another.
  bool nearly_full() const;
  Statistics statistics() const;

 private:
  // A pointer to the entry in the high 48 bits, 14 bits of its hash, and 2 bits of uses.
  using Slot = std::atomic<uint64_t>;
  struct alignas(64) Bucket {
    std::array<Slot, 8> slots;
  };
  struct alignas(64) ReaderState {
    std::atomic<uint64_t> epoch = 0;  // When the current read began; 0 between reads.
    std::atomic<uint64_t> hits = 0;
    std::atomic<uint64_t> misses = 0;
    bool in_use = true;
  };

  std::array<Bucket*, 2> BucketsOf(uint64_t hash) const;
  std::string_view Find(uint64_t hash, std::string_view key) const;
  bool MissedRecently(uint64_t hash);
  Slot* FreeSlot(uint64_t hash) const;
  bool MakeRoomInBuckets(uint64_t hash);
  bool EvictOne();
  bool EvictUnusedOrAge(std::span<Slot* const> candidates);
  void Remove(Slot& slot);
  void FreeUnreachable();

  const uint64_t budget_bytes_;
  const ZeroPages<Bucket> buckets_;
  std::array<std::atomic<Ticket>, 4096> versions_{};
  alignas(64) std::atomic<uint64_t> epoch_ = 1;

  alignas(64) mutable std::mutex mutex_;
  const ZeroPages<uint16_t> recent_misses_;  // Fingerprints of the keys that were turned away.
  std::minstd_rand coin_;
  std::list<ReaderState> readers_;
  std::vector<std::pair<uint64_t, char*>> removed_;  // With the epoch of their removal.
  uint64_t removed_bytes_ = 0;
  size_t hand_ = 0;  // The next bucket to evict from.
  uint64_t entries_ = 0;
  uint64_t bytes_;
};

// One thread's access to the map.
class HotMap::Reader {
 public:
  explicit Reader(HotMap& map);
  ~Reader();
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;

  // If `key` is there, calls `use` with its value, which is valid only during that call.
  template <typename Function>
  bool Find(uint64_t hash, std::string_view key, Function use) {
    state_->epoch = map_.epoch_.load();
    const std::string_view value = map_.Find(hash, key);
    const bool found = value.data() != nullptr;
    if (found) use(value);
    state_->epoch.store(0, std::memory_order_release);
    std::atomic<uint64_t>& count = found ? state_->hits : state_->misses;
    count.store(count.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    return found;
  }

 private:
  HotMap& map_;
  ReaderState* state_;
};

}  // namespace terse::links
