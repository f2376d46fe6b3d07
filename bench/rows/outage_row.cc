// What the visitors of the other regions notice when one dies.
#include <algorithm>
#include <array>
#include <future>
#include <thread>

#include <absl/cleanup/cleanup.h>

#include "load/visits.h"
#include "rows/lab.h"
#include "rows/rows.h"

namespace terse::bench {
namespace {

constexpr double kVisitRate = 10'000;  // A second, in each survivor.
constexpr Nanos kBefore = 1s;
// Twice as long as the survivors take to call a silent peer down.
constexpr Nanos kAfter = 6s;
// A slower redirect is an error.
constexpr Nanos kPatience = 1s;

struct Outcome {
  uint64_t redirects = 0;
  uint64_t errors = 0;
};

// A wrong reply or a broken connection is one error, after which all the clients start again.
Outcome VisitUntil(const TerseServer& region, std::span<const Link> links, Instant end) {
  Outcome outcome;
  while (SteadyClock::now() + 10ms < end && CheckInterrupt().ok()) {
    HttpLoad load(region.port(), Visits(links), {.blocks = true});
    const auto micros = load.RunAtRate(kVisitRate, end - SteadyClock::now());
    if (!micros.ok()) {
      if (outcome.errors++ == 0) Progress(MessageOf(Within(region.name(), micros.status())));
      continue;
    }
    outcome.redirects += micros->size();
    for (const double latency : *micros) outcome.errors += latency > InMicros(kPatience) ? 1 : 0;
    Progress(StrFormat("  %-24s p50 %.0f µs  p99 %.0f µs  slowest %.0f µs", region.name(),
                       Quantile(*micros, 0.5), Quantile(*micros, 0.99), Quantile(*micros, 1)));
  }
  return outcome;
}

// Sends `signal` to the first region, in which all the links were created.
StatusOr<Line> Outage(const Regions& regions, std::span<const Link> links, int signal,
                      std::string_view signal_name) {
  TERSE_TRY(regions.AwaitSettled());
  const Instant end = SteadyClock::now() + kBefore + kAfter;
  const auto visit = [&](size_t slot) {
    return std::async(std::launch::async, VisitUntil, std::cref(regions[slot]), links, end);
  };
  std::array survivors = {visit(1), visit(2)};
  std::this_thread::sleep_for(kBefore);
  Progress(StrFormat("  %s gets %s", regions[0].name(), signal_name));
  regions[0].Signal(signal);
  const absl::Cleanup resume = [&] { regions[0].Signal(SIGCONT); };

  Outcome total;
  for (auto& survivor : survivors) {
    const Outcome outcome = survivor.get();
    total = {total.redirects + outcome.redirects, total.errors + outcome.errors};
  }
  for (size_t slot = 1; slot < kRegions; ++slot) {
    TERSE_ASSIGN(const ClusterStatus cluster, FetchClusterStatus(regions[slot].api()));
    TERSE_TRY(CheckCount("peers that are down", cluster.peers_down, 1));
  }
  return Line{StrFormat("%d redirects in two regions while the third gets %s", total.redirects,
                        signal_name),
              "errors",
              {"Terse", {static_cast<double>(total.errors)}},
              {},
              {Target::kZero}};
}

}  // namespace

StatusOr<Lines> MeasureOutage(Lab& lab) {
  TERSE_ASSIGN(const auto links, lab.Links());
  TERSE_ASSIGN(const Regions regions, lab.NewRegions(1));
  TERSE_TRY(MeasureRoundTrip().status());
  TERSE_ASSIGN(const Line stopped, Outage(regions, links, SIGSTOP, "SIGSTOP"));
  TERSE_ASSIGN(const Line killed, Outage(regions, links, SIGKILL, "SIGKILL"));
  return Lines{stopped, killed};
}

}  // namespace terse::bench
