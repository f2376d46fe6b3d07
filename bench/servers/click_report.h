// Click statistics, in one form for Terse and for PostgreSQL.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>

#include "terse/base/status.h"

namespace terse::bench {

inline constexpr std::array kBreakdowns = {"countries", "devices", "browsers",
                                           "systems",   "regions", "referrers"};

struct ClickReport {
  using Counts = std::map<std::string, uint64_t>;  // None is zero.

  uint64_t clicks = 0;
  uint64_t bots = 0;
  uint64_t visitors = 0;
  Counts days = {};  // By local date.
  std::array<Counts, kBreakdowns.size()> breakdowns = {};
};

// Fails unless they have the same clicks, days and breakdowns. Terse names only its top referrers,
// and may have counted a few of their clicks under "other".
Status CheckAgreement(const ClickReport& terse, const ClickReport& exact);

}  // namespace terse::bench
