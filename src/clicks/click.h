// One click, and the periods that clicks are filed under.
#pragma once

#include <chrono>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "terse/base/bytes.h"
#include "terse/base/clock.h"
#include "terse/links/link.h"

namespace terse::clicks {

using links::LinkId;

// Every zone's offset is a whole number of quarter hours, so these add up to any local hour or day.
using Quarters = std::chrono::duration<int64_t, std::ratio<900>>;
using Quarter = std::chrono::sys_time<Quarters>;
using Day = std::chrono::sys_days;

inline Day DayOf(Time time) { return std::chrono::floor<std::chrono::days>(time); }
inline uint32_t QuarterOfDay(Quarter quarter) { return (quarter - DayOf(quarter)).count(); }
inline std::string FormatDate(Day day) {
  return FormatTime(day).substr(0, sizeof "YYYY-MM-DD" - 1);
}

inline constexpr int kStampLowBits = store::kCounterBits + store::kSlotBits;

// The id under which the sums over all links are filed. It sorts last.
inline constexpr LinkId kAllLinks = UINT64_MAX;

// A referrer or a region, numbered by the Dictionary.
using NameId = uint32_t;
inline constexpr NameId kUnknownName = 0;
inline constexpr NameId kOtherName = 1;
inline constexpr NameId kDirectName = 2;
inline constexpr NameId kFirstFreeName = 3;

struct Click {
  LinkId link;
  uint32_t millisecond : 20;  // Of its quarter.
  uint32_t country : 10;
  // A register of the link's visitor sketch, or 0. Only the collector knows whose it is: after
  // that, a link's registers are spread over its clicks in no relation to them.
  uint32_t visitor;
  NameId referrer;
  uint16_t region;
  uint16_t bot : 1;
  uint16_t device : 3;
  uint16_t browser : 6;
  uint16_t system : 5;
};
static_assert(sizeof(Click) == 24);

// The difference between two link ids. Links made in different milliseconds mostly share the low
// bits of their stamps, and then those take no room.
inline void AppendStep(std::string& out, uint64_t step) {
  const uint64_t low = step % (1 << kStampLowBits);
  AppendVarint(out, (2 * (step >> kStampLowBits)) + (low != 0 ? 1 : 0));
  if (low != 0) AppendVarint(out, low);
}

inline uint64_t ReadStep(ByteReader& in) {
  const uint64_t high = in.Varint();
  return ((high / 2) << kStampLowBits) + (high % 2 != 0 ? in.Varint() : 0);
}

// One link's clicks, in order of time, without `link` and `visitor`.
void AppendClicks(std::string& out, std::span<const Click> clicks);
// Appends them to `clicks`.
void ReadClicks(ByteReader& in, LinkId link, std::vector<Click>& clicks);

// All of `parts`, in order of link and then of time.
std::vector<Click> GroupByLink(std::span<const std::span<const Click>> parts);

// Removes the first link's clicks from `grouped`, which is not empty, and returns them.
inline std::span<const Click> TakeLink(std::span<const Click>& grouped) {
  size_t count = 1;
  while (count < grouped.size() && grouped[count].link == grouped.front().link) ++count;
  return std::exchange(grouped, grouped.subspan(count)).first(count);
}

}  // namespace terse::clicks
