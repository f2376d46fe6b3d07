#include "simulation/simulation.h"

#include <catch2/catch.hpp>

#include "support/process.h"
#include "terse/base/log.h"
#include "terse/base/status.h"

namespace terse::simulation {
namespace {

// The nodes have much to complain about.
struct Silence {
  Silence() { SetLogLevel(LogLevel::kSilent); }
  ~Silence() { SetLogLevel(LogLevel::kError); }
};

TEST_CASE("a simulated cluster keeps its promises under every kind of fault", "[simulation]") {
  const Silence silence;
  EventCounts events{};
  for (uint64_t seed = 1; seed <= 500; ++seed) {
    const Outcome outcome = Simulate(seed);
    INFO("terse-simulate --seeds " << seed << " 1 --trace");
    REQUIRE(outcome.broken == "");  // NOLINT(readability-container-size-empty): this prints it.
    for (size_t i = 0; i < events.size(); ++i) events[i] += outcome.events[i];
  }
  for (size_t i = 0; i < events.size(); ++i) {
    INFO(kEventWords[i]);
    CHECK(events[i] > 0);
  }
}

// Abseil's hash tables are in a different order in each process.
TEST_CASE("a seed replays exactly, traced and in another process", "[simulation]") {
  const Silence silence;
  uint64_t digest = 0;
  for (uint64_t seed = 1; seed <= 40; ++seed) digest += Simulate(seed).digest;
  const testing::Finished other =
      testing::Process({TERSE_SIMULATE, "--seeds", "1", "40", "--trace"}).Wait();
  CHECK(other.exit_code == 0);
  CHECK(other.out.ends_with(StrFormat("digest %016x\n", digest)));
  CHECK(Simulate(1).digest != Simulate(2).digest);
}

}  // namespace
}  // namespace terse::simulation
