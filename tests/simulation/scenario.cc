#include "simulation/scenario.h"

#include <array>

#include "terse/base/status.h"
#include "terse/store/stamp.h"

namespace terse::simulation {
namespace {

using namespace std::chrono_literals;

// A member's port is its place among them.
std::vector<cluster::Member> DrawMembers(Dice& dice) {
  constexpr std::array<uint8_t, 8> kRegions = {2, 2, 3, 3, 3, 3, 4, 5};
  std::vector<cluster::Member> members;
  for (uint8_t place = 0, regions = dice.Pick(kRegions); place < regions; ++place) {
    members.push_back({std::string(1, static_cast<char>('a' + place)), "", place, place});
  }
  if (dice.OneIn(4)) members.push_back({"edge", "", static_cast<uint16_t>(members.size()), {}});
  return members;
}

}  // namespace

Scenario::Scenario(Dice& dice)
    : members(DrawMembers(dice)),
      message_bytes(dice.OneIn(2) ? dice.Between(100, 2000) : cluster::Options().message_bytes),
      trims(!dice.OneIn(3)),
      tiny_log(trims && dice.OneIn(4)),
      grows(dice.OneIn(6)),
      reckless(dice.OneIn(8)),
      length(dice.Between(4s, 20s)),
      latency(1ms + dice.UpTo(300ms)),
      sync(1ms + dice.UpTo(200ms)),
      between_requests(length / dice.Between(30, 120)),
      between_faults(length / dice.Between(3, 24)) {
  store.log_retention = dice.UpTo(4s);
  if (tiny_log) store.held_log_bytes = dice.Below(1000);
}

std::string Scenario::Describe() const {
  return StrFormat("%d nodes for %d ms, latency %d ms, sync %d ms%s%s%s%s", members.size(),
                   length.count(), latency.count(), sync.count(), trims ? ", trims" : "",
                   tiny_log ? ", tiny log" : "", grows ? ", grows" : "",
                   reckless ? ", reckless" : "");
}

}  // namespace terse::simulation
