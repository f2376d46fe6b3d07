#include "clicks/click.h"

#include <algorithm>

#include <absl/container/flat_hash_map.h>
#include <boost/sort/pdqsort/pdqsort.hpp>

namespace terse::clicks {
namespace {

constexpr size_t kMaxEncodedBytes = 3 + 3 + 2 + 5 + 3;
constexpr size_t kMinEncodedBytes = 4;
// Set where the region differs from the last click's, or at first from kFirstFreeName.
constexpr uint64_t kRegionFollows = 1 << 15;
constexpr uint64_t kMillisecondsPerQuarter = Duration(Quarters(1)).count();

bool Earlier(const Click& a, const Click& b) { return a.millisecond < b.millisecond; }

}  // namespace

void AppendClicks(std::string& out, std::span<const Click> clicks) {
  AppendVarint(out, clicks.size());
  VarintAppender append(out, clicks.size() * kMaxEncodedBytes);
  uint32_t previous = 0;
  uint16_t region = kFirstFreeName;
  for (const Click& click : clicks) {
    const bool new_region = std::exchange(region, click.region) != click.region;
    append(click.millisecond - std::exchange(previous, click.millisecond));
    append(click.device | (click.system << 3) | (click.browser << 8) | (click.bot << 14) |
           (new_region ? kRegionFollows : 0));
    append(click.country);
    append(click.referrer);
    if (new_region) append(region);
  }
}

void ReadClicks(ByteReader& in, LinkId link, std::vector<Click>& clicks) {
  Click click{};
  click.link = link;
  click.region = kFirstFreeName;
  const uint64_t count = in.Varint();
  if (count > in.rest().size() / kMinEncodedBytes) in.Fail();
  for (uint64_t i = 0; i < count && in.ok(); ++i) {
    const uint64_t step = in.Varint();
    if (step >= kMillisecondsPerQuarter - click.millisecond) in.Fail();
    click.millisecond += step;
    const uint64_t agent = in.Varint();
    click.device = agent;
    click.system = agent >> 3;
    click.browser = agent >> 8;
    click.bot = agent >> 14;
    click.country = in.Varint();
    click.referrer = in.Varint();
    if ((agent & kRegionFollows) != 0) click.region = in.Varint();
    clicks.push_back(click);
  }
}

// A counting sort: there are far fewer links than clicks, and each link's are nearly in order.
std::vector<Click> GroupByLink(std::span<const std::span<const Click>> parts) {
  absl::flat_hash_map<LinkId, uint32_t> group_of_link;
  std::vector<std::pair<LinkId, uint32_t>> groups;
  std::vector<uint32_t> places;            // By group: first its size, then where it goes on.
  std::vector<uint32_t> group_of_stretch;  // For each stretch of one link's clicks.
  for (std::span<const Click> rest : parts) {
    while (!rest.empty()) {
      const std::span<const Click> stretch = TakeLink(rest);
      const auto [known, is_new] = group_of_link.try_emplace(stretch.front().link, groups.size());
      if (is_new) {
        groups.emplace_back(*known);
        places.push_back(0);
      }
      places[known->second] += stretch.size();
      group_of_stretch.push_back(known->second);
    }
  }
  boost::sort::pdqsort_branchless(groups.begin(), groups.end(),
                                  [](const auto& a, const auto& b) { return a.first < b.first; });
  uint32_t total = 0;
  for (const auto& [link, group] : groups) total += std::exchange(places[group], total);

  std::vector<Click> grouped(total);
  auto group = group_of_stretch.begin();
  for (std::span<const Click> rest : parts) {
    while (!rest.empty()) {
      uint32_t& place = places[*group++];
      for (const Click& click : TakeLink(rest)) grouped[place++] = click;
    }
  }
  auto begin = grouped.begin();
  for (const auto& [link, index] : groups) {
    const auto end = grouped.begin() + places[index];
    if (!std::is_sorted(begin, end, Earlier)) boost::sort::pdqsort(begin, end, Earlier);
    begin = end;
  }
  return grouped;
}

}  // namespace terse::clicks
