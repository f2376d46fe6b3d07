#include "terse/links/hot_map.h"

#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>

#include <absl/container/inlined_vector.h>
#include <absl/hash/hash.h>

namespace terse::links {
namespace {

// Sized so that the table is about two thirds full when 100-byte URLs have used up the budget.
constexpr uint64_t kBudgetPerBucket = 8 * 96;
constexpr size_t kEvictionWindow = 32;
constexpr uint64_t kRemovedBytesPerFree = 16 * 1024;

constexpr uint64_t kUsesMask = HotMap::kMaxUses;
constexpr uint64_t kTagMask = 0xFFFC;

// An entry is this header, the key and the value.
struct Header {
  uint16_t key_bytes;
  uint16_t value_bytes;
};

char* EntryIn(uint64_t slot) {
  return reinterpret_cast<char*>(slot >> 16);  // NOLINT(performance-no-int-to-ptr)
}

std::pair<std::string_view, std::string_view> Open(const char* entry) {
  Header header{};
  std::memcpy(&header, entry, sizeof header);
  const char* key = entry + sizeof header;
  return {{key, header.key_bytes}, {key + header.key_bytes, header.value_bytes}};
}

using Entry = std::unique_ptr<char, decltype([](char* entry) { std::free(entry); })>;

Entry MakeEntry(std::string_view key, std::string_view value) {
  if (key.size() > UINT16_MAX || value.size() > UINT16_MAX) return nullptr;
  const Header header{static_cast<uint16_t>(key.size()), static_cast<uint16_t>(value.size())};
  Entry entry(static_cast<char*>(std::malloc(sizeof header + key.size() + value.size())));
  if (!entry) return nullptr;
  std::memcpy(entry.get(), &header, sizeof header);
  std::ranges::copy(value, std::ranges::copy(key, entry.get() + sizeof header).out);
  return entry;
}

bool TagMatches(uint64_t slot, uint64_t hash) {
  return slot != 0 && ((slot ^ hash) & kTagMask) == 0;
}

size_t Scale(uint64_t hash, size_t size) { return (static_cast<__uint128_t>(hash) * size) >> 64; }

}  // namespace

HotMap::HotMap(uint64_t budget_bytes)
    : budget_bytes_(budget_bytes),
      buckets_(budget_bytes / kBudgetPerBucket),
      recent_misses_(buckets_.size() * 2),
      bytes_(buckets_.size_bytes() + recent_misses_.size_bytes()) {}

HotMap::~HotMap() { Clear(); }

uint64_t HotMap::HashOf(std::string_view folded_name) {
  return absl::Hash<std::string_view>()(folded_name);
}

// A key goes to its second bucket only when the first is full, so most reads touch one cache line.
std::array<HotMap::Bucket*, 2> HotMap::BucketsOf(uint64_t hash) const {
  constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  return {&buckets_[Scale(hash, buckets_.size())],
          &buckets_[Scale(hash * kGoldenRatio, buckets_.size())]};
}

std::string_view HotMap::Find(uint64_t hash, std::string_view key) const {
  if (buckets_.empty()) return {};
  for (Bucket* bucket : BucketsOf(hash)) {
    for (Slot& slot : bucket->slots) {
      uint64_t seen = slot.load();
      if (!TagMatches(seen, hash)) continue;
      __builtin_prefetch(EntryIn(seen) + 64);  // A typical entry spans three cache lines.
      __builtin_prefetch(EntryIn(seen) + 128);
      const auto [stored_key, value] = Open(EntryIn(seen));
      if (stored_key != key) continue;
      if ((seen & kUsesMask) < kMaxUses) slot.compare_exchange_strong(seen, seen + 1);
      return value;
    }
  }
  return {};
}

void HotMap::Offer(uint64_t hash, Ticket ticket, std::string_view key, std::string_view value) {
  if (buckets_.empty()) return;
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || ticket != TicketFor(hash) || Find(hash, key).data() != nullptr) return;
  Entry entry = MakeEntry(key, value);
  const size_t bytes = malloc_usable_size(entry.get());
  if (!entry || bytes > budget_bytes_ / 2) return;
  const auto over_budget = [&] { return bytes_ + bytes > budget_bytes_; };
  if ((FreeSlot(hash) == nullptr || over_budget()) && !MissedRecently(hash)) return;
  if (FreeSlot(hash) == nullptr && !MakeRoomInBuckets(hash)) return;
  while (over_budget()) {
    if (!EvictOne()) return;
  }
  *FreeSlot(hash) = (reinterpret_cast<uintptr_t>(entry.release()) << 16) | (hash & kTagMask);
  bytes_ += bytes;
  ++entries_;
}

bool HotMap::MissedRecently(uint64_t hash) {
  const auto fingerprint = static_cast<uint16_t>((hash >> 16) | 1);
  uint16_t& remembered = recent_misses_[Scale(hash, recent_misses_.size())];
  if (remembered == fingerprint) return true;
  // If each miss replaced the last, keys that share a place and take turns would never get in.
  if (remembered == 0 || coin_() > std::minstd_rand::max() / 2) remembered = fingerprint;
  return false;
}

HotMap::Slot* HotMap::FreeSlot(uint64_t hash) const {
  for (Bucket* bucket : BucketsOf(hash)) {
    for (Slot& slot : bucket->slots) {
      if (slot == 0) return &slot;
    }
  }
  return nullptr;
}

bool HotMap::MakeRoomInBuckets(uint64_t hash) {
  absl::InlinedVector<Slot*, 16> candidates;
  for (Bucket* bucket : BucketsOf(hash)) {
    for (Slot& slot : bucket->slots) candidates.push_back(&slot);
  }
  return EvictUnusedOrAge(candidates);
}

bool HotMap::EvictOne() {
  absl::InlinedVector<Slot*, kEvictionWindow + 8> candidates;
  for (size_t seen = 0; seen < buckets_.size() && candidates.size() < kEvictionWindow; ++seen) {
    for (Slot& slot : buckets_[hand_].slots) {
      if (slot != 0) candidates.push_back(&slot);
    }
    hand_ = (hand_ + 1) % buckets_.size();
  }
  return EvictUnusedOrAge(candidates);
}

bool HotMap::EvictUnusedOrAge(std::span<Slot* const> candidates) {
  for (Slot* slot : candidates) {
    if ((*slot & kUsesMask) != 0) continue;
    Remove(*slot);
    return true;
  }
  for (Slot* slot : candidates) {
    if ((*slot & kUsesMask) != 0) --*slot;  // Readers only ever add, so this cannot borrow.
  }
  return false;
}

void HotMap::Invalidate(uint64_t hash) {
  const std::scoped_lock lock(mutex_);
  ++versions_[hash % versions_.size()];
  if (buckets_.empty()) return;
  for (Bucket* bucket : BucketsOf(hash)) {
    for (Slot& slot : bucket->slots) {
      if (TagMatches(slot, hash)) Remove(slot);
    }
  }
}

void HotMap::Clear() {
  const std::scoped_lock lock(mutex_);
  for (std::atomic<Ticket>& version : versions_) ++version;
  for (size_t i = 0; i < buckets_.size() && entries_ > 0; ++i) {
    for (Slot& slot : buckets_[i].slots) {
      if (slot != 0) Remove(slot);
    }
  }
  FreeUnreachable();
}

void HotMap::Remove(Slot& slot) {
  char* entry = EntryIn(slot.exchange(0));
  const size_t bytes = malloc_usable_size(entry);
  bytes_ -= bytes;
  --entries_;
  removed_.emplace_back(epoch_, entry);
  removed_bytes_ += bytes;
  if (removed_bytes_ >= kRemovedBytesPerFree) FreeUnreachable();
}

// A read that begins in a later epoch than an entry's removal cannot find the entry.
void HotMap::FreeUnreachable() {
  uint64_t oldest_read = ++epoch_;
  for (const ReaderState& reader : readers_) {
    if (const uint64_t began = reader.epoch; began != 0) oldest_read = std::min(oldest_read, began);
  }
  const auto reachable = std::ranges::partition_point(
      removed_, [oldest_read](const auto& removed) { return removed.first < oldest_read; });
  for (auto at = removed_.begin(); at != reachable; ++at) std::free(at->second);
  removed_.erase(removed_.begin(), reachable);
  removed_bytes_ = 0;
}

void HotMap::ForEachKey(absl::FunctionRef<void(std::string_view key, unsigned uses)> visit) const {
  constexpr size_t kBucketsPerLock = 256;
  for (size_t first = 0; first < buckets_.size(); first += kBucketsPerLock) {
    const std::scoped_lock lock(mutex_);
    if (entries_ == 0) return;
    for (const Bucket& bucket :
         buckets_.subspan(first, std::min(kBucketsPerLock, buckets_.size() - first))) {
      for (const uint64_t slot : bucket.slots) {
        if (slot != 0) visit(Open(EntryIn(slot)).first, slot & kUsesMask);
      }
    }
  }
}

bool HotMap::nearly_full() const {
  const std::scoped_lock lock(mutex_);
  return bytes_ >= budget_bytes_ - (budget_bytes_ / 32);
}

HotMap::Statistics HotMap::statistics() const {
  const std::scoped_lock lock(mutex_);
  Statistics total{.entries = entries_, .bytes = bytes_, .budget_bytes = budget_bytes_};
  for (const ReaderState& reader : readers_) {
    total.hits += reader.hits.load(std::memory_order_relaxed);
    total.misses += reader.misses.load(std::memory_order_relaxed);
  }
  return total;
}

HotMap::Reader::Reader(HotMap& map) : map_(map) {
  const std::scoped_lock lock(map.mutex_);
  const auto spare = std::ranges::find(map.readers_, false, &ReaderState::in_use);
  state_ = spare != map.readers_.end() ? &*spare : &map.readers_.emplace_back();
  state_->in_use = true;
}

HotMap::Reader::~Reader() {
  const std::scoped_lock lock(map_.mutex_);
  state_->in_use = false;
}

}  // namespace terse::links
