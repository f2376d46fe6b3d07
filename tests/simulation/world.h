// What every part of one run shares: time, chance, and the record of what happened.
#pragma once

#include <cstdint>
#include <functional>
#include <ostream>
#include <string>
#include <string_view>

#include "simulation/dice.h"
#include "simulation/scenario.h"
#include "simulation/scheduler.h"
#include "simulation/simulation.h"
#include "terse/base/status.h"

namespace terse::simulation {

using namespace std::chrono_literals;

class World {
 public:
  World(uint64_t seed, std::ostream* trace) : dice(seed), scenario(dice), trace_(trace) {}

  Duration now() const { return scheduler.now(); }
  const Outcome& outcome() const { return outcome_; }
  bool broken() const { return !outcome_.broken.empty(); }
  bool tracing() const { return trace_ != nullptr; }

  template <typename... Arguments>
  void Trace(const absl::FormatSpec<Arguments...>& format, const Arguments&... arguments) const {
    if (!tracing()) return;
    *trace_ << StrFormat("%6d ", now().count()) << StrFormat(format, arguments...) << '\n';
  }

  // Fails the seed, with the promise that was broken, a colon, and how.
  template <typename... Arguments>
  void Break(const absl::FormatSpec<Arguments...>& format, const Arguments&... arguments) {
    if (broken()) return;
    outcome_.broken = StrFormat(format, arguments...);
    Trace("BROKEN: %s", outcome_.broken);
  }

  void Count(Event event, uint64_t times = 1) {
    outcome_.events.at(static_cast<size_t>(event)) += times;
  }

  void Digest(std::string_view bytes) {
    outcome_.digest = (31 * outcome_.digest) + std::hash<std::string_view>()(bytes) + now().count();
  }

  Scheduler scheduler;
  Dice dice;
  const Scenario scenario;

 private:
  std::ostream* const trace_;
  Outcome outcome_;
};

}  // namespace terse::simulation
