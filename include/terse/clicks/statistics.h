// Questions about clicks, and their answers.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "terse/base/clock.h"
#include "terse/base/zone.h"
#include "terse/links/link.h"

namespace terse::clicks {

// One link, the links that have a tag now, or with neither, all links.
struct Subject {
  std::optional<links::LinkId> link;
  std::optional<std::string> tag;
};

// From `from`, and up to but not at `to`.
struct Range {
  bool Contains(Time time) const { return from <= time && time < to; }

  Time from = {};
  Time to = Time::max();
};

struct Question {
  Range range() const { return {from.value_or(Time()), to.value_or(Time::max())}; }

  Subject subject;
  std::optional<Time> from;
  std::optional<Time> to;
  Interval interval = Interval::kDay;
  Zone zone;
  size_t top_links = 0;
};

// The greater ranks first: by clicks, and then the newer link.
struct Score {
  auto operator<=>(const Score&) const = default;

  uint64_t clicks = 0;
  links::LinkId link = 0;
};

struct RankedLink {
  links::Link link;
  uint64_t clicks = 0;
};

struct Statistics {
  struct Point {
    Time start;
    uint64_t clicks = 0;
  };
  struct Share {
    std::string name;
    uint64_t clicks = 0;
  };
  // Largest first. It adds up to `clicks`.
  using Breakdown = std::vector<Share>;

  uint64_t clicks = 0;  // By people.
  uint64_t bots = 0;
  uint64_t visitors = 0;  // The sum over UTC days of each day's distinct visitors.
  std::vector<Point> series;
  Breakdown countries, devices, browsers, systems, referrers, regions;
  std::vector<RankedLink> top_links;
};

// Its views are valid only during the call that it is passed to.
struct SingleClick {
  Time time;
  std::string_view code;
  bool bot = false;
  std::string_view country, device, browser, system, referrer, region;
};

}  // namespace terse::clicks
