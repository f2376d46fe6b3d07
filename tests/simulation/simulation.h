// A whole cluster, run from one seed with no sockets or threads. Clients work while faults strike;
// then all is healed, and what the nodes hold is checked against what the clients were told.
#pragma once

#include <cstdint>
#include <ostream>
#include <string>

#include "simulation/events.h"

namespace terse::simulation {

struct Outcome {
  std::string broken;  // The first promise that was broken, and how; empty if none was.
  EventCounts events{};
  uint64_t digest = 0;  // Of every byte between the nodes, and its time.
};

// Tells `trace`, unless it is null, all that happens.
Outcome Simulate(uint64_t seed, std::ostream* trace = nullptr);

}  // namespace terse::simulation
