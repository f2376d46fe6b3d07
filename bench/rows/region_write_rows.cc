// How long a create in one region takes to be answered, and to reach the others.
#include <algorithm>
#include <array>

#include "rows/lab.h"
#include "rows/rounds.h"
#include "rows/rows.h"
#include "servers/link_watcher.h"

namespace terse::bench {
namespace {

// Creates a second. The first two leave the cores mostly idle, since the regions share them.
constexpr double kLocalRate = 500;
constexpr double kWaitingRate = 200;
constexpr double kBusyRate = 4200;
constexpr Nanos kVisibilityAllowance = 20ms;

// Open-loop clients of one server.
class Creators {
 public:
  Creators(TerseServer& server, double rate, CreatePlan plan = {})
      : server_(server),
        rate_(rate),
        load_(server.port(), Creates(server.api(), std::move(plan)), {.blocks = true}) {}

  // The microseconds that each create took.
  StatusOr<std::vector<double>> Run(Nanos time) {
    TERSE_ASSIGN(auto micros, server_.Explain(load_.RunAtRate(rate_, time)));
    Progress(StrFormat("  %-24s p50 %7.0f µs  p95 %7.0f µs  p99 %7.0f µs  of %d creates",
                       server_.name(), Quantile(micros, 0.5), Quantile(micros, 0.95),
                       Quantile(micros, 0.99), micros.size()));
    return micros;
  }

 private:
  TerseServer& server_;
  double rate_;
  HttpLoad load_;
};

Nanos AllRounds(const Lab& lab) {
  return static_cast<int64_t>(lab.options().rounds) * lab.write_turn();
}

// Gives each turn's median, and adds its 95th percentile to `tail`.
Trial LatencyTrial(const Lab& lab, const Regions& regions, Creators& creators, Series& tail) {
  return {tail.name, [&]() -> StatusOr<double> {
            TERSE_TRY(regions.AwaitSettled());
            TERSE_ASSIGN(const auto micros, creators.Run(lab.write_turn()));
            tail.values.push_back(Quantile(micros, 0.95));
            return Quantile(micros, 0.5);
          }};
}

// For creates whose answer waits for another region.
StatusOr<Lines> MeasureInRoundTrips(Lab& lab, std::string work, CreatePlan plan) {
  TERSE_ASSIGN(const Regions regions, lab.NewRegions(0));
  TERSE_ASSIGN(const Nanos round_trip, MeasureRoundTrip());
  Creators creators(regions[0], kWaitingRate, std::move(plan));
  TERSE_TRY(creators.Run(lab.write_turn()).status());
  TERSE_ASSIGN(const auto micros, creators.Run(AllRounds(lab)));
  TERSE_TRY(regions.AwaitSettled());
  TERSE_TRY(regions.Verify());
  return Lines{{std::move(work),
                "ms",
                {"Terse", {Quantile(micros, 0.95) / 1000}},
                {"a round trip", {InMillis(round_trip)}},
                AtMost(1.3)}};
}

// Runs `creators` in the first region, which adds to `answers`. Gives the milliseconds from each
// answer until each other region was seen with that many links. Regions apply a log in order.
StatusOr<std::vector<double>> VisibilityDelays(const Regions& regions, Creators& creators,
                                               Nanos time, std::vector<Instant>& answers) {
  TERSE_TRY(regions.AwaitSettled());
  TERSE_ASSIGN(const TerseStatus before, FetchStatus(regions[0].api()));
  std::array<LinkWatcher, kRegions - 1> watchers = {LinkWatcher(regions[1].api(), before.links),
                                                    LinkWatcher(regions[2].api(), before.links)};
  answers.clear();
  TERSE_TRY(creators.Run(time).status());
  std::vector<double> millis;
  for (LinkWatcher& watcher : watchers) {
    TERSE_ASSIGN(const std::vector<Instant> sightings, watcher.Finish(answers.size()));
    for (size_t i = 0; i < answers.size(); ++i) {
      millis.push_back(InMillis(sightings[i] - answers[i]));
    }
  }
  Progress(StrFormat("  visible after: least %.1f ms  p50 %.1f ms  p99 %.1f ms  most %.1f ms",
                     Quantile(millis, 0), Quantile(millis, 0.5), Quantile(millis, 0.99),
                     Quantile(millis, 1)));
  return millis;
}

}  // namespace

StatusOr<Lines> MeasureRegionCreates(Lab& lab) {
  // The region has its core to itself, as the single node has.
  TERSE_ASSIGN(const Regions regions, lab.NewRegions(0, Others::kOffServerCore));
  TERSE_ASSIGN(const auto single, lab.NewTerse("a single node"));
  TERSE_TRY(MeasureRoundTrip().status());
  Creators in_cluster(regions[0], kLocalRate);
  Creators alone(*single, kLocalRate);
  for (Creators* creators : {&in_cluster, &alone}) TERSE_TRY(creators->Run(lab.turn()).status());
  std::array tails = {Series{"Terse", {}}, Series{single->name(), {}}};
  const std::array trials = {LatencyTrial(lab, regions, in_cluster, tails[0]),
                             LatencyTrial(lab, regions, alone, tails[1])};
  TERSE_ASSIGN(const auto medians, Interleave(2 * lab.options().rounds, trials));
  return Lines{{"A generated-code create, median", "µs", medians[0], medians[1], AtMost(1.2)},
               {"A generated-code create, p95", "µs", tails[0], tails[1], AtMost(1.2)}};
}

StatusOr<Lines> MeasureAliases(Lab& lab) {
  return MeasureInRoundTrips(lab, "An alias create, p95", {.aliases = true});
}

StatusOr<Lines> MeasureReplicaAck(Lab& lab) {
  return MeasureInRoundTrips(lab, "A create with `ack=replica`, p95", {.query = "?ack=replica"});
}

StatusOr<Lines> MeasureVisibility(Lab& lab) {
  TERSE_ASSIGN(const Regions regions, lab.NewRegions(0));
  TERSE_ASSIGN(const Nanos round_trip, MeasureRoundTrip());
  std::vector<Instant> answers;
  const auto note_answer = [&](const Link&) { answers.push_back(SteadyClock::now()); };
  Creators creators(regions[0], kBusyRate, {.on_created = note_answer});
  TERSE_TRY(VisibilityDelays(regions, creators, lab.write_turn(), answers).status());
  TERSE_ASSIGN(const auto millis, VisibilityDelays(regions, creators, AllRounds(lab), answers));
  TERSE_TRY(regions.Verify());
  const double rate =
      static_cast<double>(answers.size()) / InSeconds(answers.back() - answers.front());
  return Lines{{StrFormat("Visible in the other regions, p99 at %.0f creates/s", rate),
                "ms",
                {"Terse", {Quantile(millis, 0.99)}},
                {StrFormat("one way + %.0f ms", InMillis(kVisibilityAllowance)),
                 {InMillis(round_trip / 2 + kVisibilityAllowance)}},
                AtMost(1)}};
}

}  // namespace terse::bench
