#include "clicks/tally.h"

#include <algorithm>
#include <functional>

namespace terse::clicks {
namespace {

constexpr size_t kStoredReferrers = 1'000;
constexpr size_t kMaxVarintBytes = 10;

}  // namespace

uint64_t Counts::Remove(uint32_t key, uint64_t count) {
  Add(key, 0);
  const uint32_t place = key < small_places_.size() ? small_places_[key] : large_places_[key];
  const uint64_t removed = std::min(count, entries_[place - 1].count);
  entries_[place - 1].count -= removed;
  return count - removed;
}

void Counts::Truncate(size_t keep, uint32_t rest) {
  if (entries_.size() <= keep) return;
  std::vector<Entry> all = entries_;
  const auto rank = [](const Entry& entry) { return std::pair(entry.count, ~entry.key); };
  std::ranges::nth_element(all, all.begin() + static_cast<ptrdiff_t>(keep), std::greater(), rank);
  Clear();
  for (size_t i = 0; i < all.size(); ++i) Add(i < keep ? all[i].key : rest, all[i].count);
}

void Counts::Clear() {
  for (const Entry& entry : entries_) {
    if (entry.key < small_places_.size()) small_places_[entry.key] = 0;
  }
  if (!large_places_.empty()) large_places_.clear();
  entries_.clear();
}

void Tally::Add(const Click& click, uint32_t quarter_of_day) {
  if (click.bot) {
    ++bots;
    return;
  }
  ++clicks;
  by[kQuarterOfDay].Add(quarter_of_day, 1);
  by[kCountry].Add(click.country, 1);
  by[kDevice].Add(click.device, 1);
  by[kBrowser].Add(click.browser, 1);
  by[kSystem].Add(click.system, 1);
  by[kReferrer].Add(click.referrer, 1);
  by[kRegion].Add(click.region, 1);
}

void Tally::Add(const Tally& other) {
  clicks += other.clicks;
  bots += other.bots;
  for (size_t i = 0; i < kDimensions; ++i) {
    for (const auto& [key, count] : other.by[i].entries()) by[i].Add(key, count);
  }
}

// A breakdown ends where its counts reach `clicks`, so it needs no length.
uint64_t Tally::Merge(ByteReader& in) {
  const uint64_t added = in.Varint();
  clicks += added;
  bots += in.Varint();
  visitors += in.Varint();
  for (Counts& counts : by) {
    for (uint64_t left = added; left > 0 && in.ok();) {
      const uint64_t key = in.Varint();
      const uint64_t count = left == 1 ? 1 : in.Varint();
      if (count == 0 || count > left) in.Fail();
      counts.Add(key, count);
      left -= count;
    }
  }
  return added;
}

void Tally::AppendTo(std::string& out) {
  by[kReferrer].Truncate(kStoredReferrers, kOtherName);
  size_t numbers = 3;
  for (const Counts& counts : by) numbers += 2 * counts.entries().size();
  VarintAppender append(out, numbers * kMaxVarintBytes);
  append(clicks);
  append(bots);
  append(visitors);
  for (const Counts& counts : by) {
    uint64_t left = clicks;
    for (const auto& [key, count] : counts.entries()) {
      if (count == 0) continue;
      append(key);
      if (left > 1) append(count);
      left -= count;
    }
  }
}

void Tally::Subtract(const Tally& part) {
  clicks -= std::min(clicks, part.clicks);
  bots -= std::min(bots, part.bots);
  for (size_t i = 0; i < kDimensions; ++i) {
    uint64_t missing = 0;
    for (const auto& [key, count] : part.by[i].entries()) missing += by[i].Remove(key, count);
    // The two may have folded different referrers into `other`, and the sum must hold regardless.
    if (missing > 0) missing = by[i].Remove(kOtherName, missing);
    for (size_t at = 0; missing > 0 && at < by[i].entries().size(); ++at) {
      missing = by[i].Remove(by[i].entries()[at].key, missing);
    }
  }
}

void Tally::Clear() {
  clicks = bots = visitors = 0;
  for (Counts& counts : by) counts.Clear();
}

}  // namespace terse::clicks
