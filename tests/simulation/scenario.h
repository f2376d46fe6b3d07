// What sets one seed apart from the next, before anything runs.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "simulation/dice.h"
#include "terse/cluster/options.h"
#include "terse/store/options.h"

namespace terse::simulation {

struct Scenario {
  explicit Scenario(Dice& dice);
  std::string Describe() const;
  bool has_edge() const { return !members.back().slot; }

  std::vector<cluster::Member> members;  // The regions by slot, then perhaps an edge.
  size_t message_bytes = 0;
  store::Options store;
  bool trims = false;
  bool tiny_log = false;  // It is trimmed even where no other node has it.
  bool grows = false;     // The first region starts as a single node.
  // The operator makes mistakes, after which a name may be granted twice and any write be lost.
  bool reckless = false;
  Duration length{};
  Duration latency{};  // The longest of any route, one way.
  Duration sync{};     // The longest of an ordinary fsync.
  Duration between_requests{};
  Duration between_faults{};
};

}  // namespace terse::simulation
