#include "servers/click_report.h"

#include "load/load.h"

namespace terse::bench {
namespace {

Status CheckReferrers(const ClickReport::Counts& terse, const ClickReport& exact) {
  const ClickReport::Counts& all = exact.breakdowns.back();
  uint64_t total = 0;
  for (const auto& [name, clicks] : terse) {
    total += clicks;
    if (name == "other") continue;
    const uint64_t expected = all.contains(name) ? all.at(name) : 0;
    if (clicks > expected || clicks < expected - expected / 50) {
      return CheckCount("clicks from " + name, clicks, expected);
    }
  }
  return CheckCount("clicks over all referrers", total, exact.clicks);
}

}  // namespace

Status CheckAgreement(const ClickReport& terse, const ClickReport& exact) {
  TERSE_TRY(CheckCount("clicks", terse.clicks, exact.clicks));
  if (terse.days != exact.days) return Invalid("the series differ");
  for (size_t i = 0; i + 1 < kBreakdowns.size(); ++i) {
    if (terse.breakdowns[i] != exact.breakdowns[i]) {
      return Invalid(StrFormat("the %s differ", kBreakdowns[i]));
    }
  }
  return CheckReferrers(terse.breakdowns.back(), exact);
}

}  // namespace terse::bench
