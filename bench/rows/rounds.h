// Comparing servers in short interleaved rounds, since a machine's speed drifts over minutes.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "load/load.h"
#include "rows/table.h"
#include "servers/server.h"

namespace terse::bench {

inline constexpr std::string_view kCpuMicros = "µs CPU";

struct Trial {
  std::string name;
  std::function<StatusOr<double>()> measure;
};

// Runs each trial once per round, in alternating order. Gives a series for each.
StatusOr<std::vector<Series>> Interleave(size_t rounds, std::span<const Trial> trials);

// No two contenders of a comparison may share a server.
struct Contender {
  Server* server;
  std::unique_ptr<Load> load;
};

// After a warm-up turn, each contender's CPU microseconds per unit of work, round by round.
StatusOr<std::vector<Series>> CompareCosts(size_t rounds, Nanos turn,
                                           std::span<const Contender> contenders);

// For work that servers partly put off. A flush or a checkpoint falls into a few rounds, which a
// median would drop, so each series has one value: the cost over all rounds and a final Settle.
// The rounds are repeated until the first contender has done `least_units`.
StatusOr<std::vector<Series>> CompareTotalCosts(size_t rounds, Nanos turn,
                                                std::span<const Contender> contenders,
                                                uint64_t least_units = 0);

}  // namespace terse::bench
