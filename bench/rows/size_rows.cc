#include <algorithm>
#include <array>

#include "host/usage.h"
#include "load/visits.h"
#include "rows/lab.h"
#include "rows/rounds.h"
#include "rows/rows.h"
#include "terse/base/units.h"

namespace terse::bench {
namespace {

constexpr double kHotLinkAllowanceBytes = 64;
// What the sample configuration says that the default of analytics.fold_clicks takes.
constexpr uint64_t kClickBudgetBytes = 2'000'000 * 100;
constexpr uint64_t kFewLinks = 1000;
// More than the default hot map holds.
constexpr uint64_t kWideVisits = 2'000'000;
constexpr uint64_t kVisitsPerSample = 5000;
constexpr uint64_t kSoakFolds = 20;
constexpr uint64_t kSoakStrangerEvery = 10;
// So small that it is full in any case.
constexpr const char* kSmallCache = "TERSE_STORE_CACHE_SIZE=8MiB";

struct Footprint {
  uint64_t bytes;
  uint64_t hot_links;
};

// After a visit to every link.
StatusOr<Footprint> FootprintOf(Lab& lab, std::string name, Environment settings) {
  settings.emplace_back(kSmallCache);
  TERSE_ASSIGN(const auto links, lab.Links());
  TERSE_ASSIGN(const auto terse, lab.NewTerse(std::move(name), settings));
  TERSE_TRY(terse->VisitEach(links));
  TERSE_TRY(terse->AwaitQuiet());
  TERSE_ASSIGN(const uint64_t bytes, AnonymousBytes(terse->pid()));
  TERSE_ASSIGN(const TerseStatus status, FetchStatus(terse->api()));
  Progress(StrFormat("  %d bytes resident, %d hot links", bytes, status.hot_links));
  return Footprint{bytes, status.hot_links};
}

// Sends `visits`, and gives the most resident memory that was seen meanwhile.
StatusOr<uint64_t> PeakBytes(TerseServer& terse, Load& load, uint64_t visits) {
  uint64_t peak = 0;
  for (uint64_t sent = 0; sent < visits; sent += kVisitsPerSample) {
    TERSE_TRY(terse.Explain(load.Run({.requests = kVisitsPerSample}).status()));
    TERSE_ASSIGN(const uint64_t bytes, AnonymousBytes(terse.pid()));
    peak = std::max(peak, bytes);
  }
  return peak;
}

// Starts `terse`, visits each of `links` while watching its memory, and stops it.
StatusOr<Line> PeakMemory(TerseServer& terse, std::span<const Link> links, std::string work) {
  TERSE_TRY(terse.Start().status());
  Progress(StrFormat("%s has pid %d; visiting %d links", terse.name(), terse.pid(), links.size()));
  HttpLoad load(terse.port(), Visits(links, {.in_turn = true}));
  TERSE_ASSIGN(const uint64_t peak, PeakBytes(terse, load, links.size()));
  TERSE_ASSIGN(const TerseStatus status, FetchStatus(terse.api()));
  Progress(StrFormat("  at most %d bytes resident, %d hot links", peak, status.hot_links));
  TERSE_TRY(terse.Stop());
  return Line{std::move(work),
              "MiB",
              {"Terse", {Per(peak, kMiB)}},
              {"its budgets", {Per(status.budget_bytes + kClickBudgetBytes, kMiB)}},
              AtMost(1)};
}

Trial StartTrial(TerseServer& terse) {
  return {terse.name(), [&terse]() -> StatusOr<double> {
            TERSE_ASSIGN(const Nanos time, terse.Start());
            TERSE_TRY(terse.Stop());
            const double millis = InSeconds(time) * 1000;
            Progress(StrFormat("  %-28s ready in %.1f ms", terse.name(), millis));
            return millis;
          }};
}

// The same data, for a Terse on the server core.
StatusOr<FilledTerse> FillAndPin(Lab& lab, uint64_t count) {
  TERSE_ASSIGN(FilledTerse filled, lab.Fill(count, std::max<uint64_t>(count / kWideVisits, 1)));
  TERSE_ASSIGN(filled.server, lab.Copy(*filled.server, StrFormat("Terse with %d links", count)));
  return filled;
}

}  // namespace

StatusOr<Lines> MeasureMemory(Lab& lab) {
  TERSE_ASSIGN(const auto links, lab.Links());
  TERSE_ASSIGN(const Footprint on, FootprintOf(lab, "Terse", {}));
  TERSE_ASSIGN(const Footprint off, FootprintOf(lab, "Terse, hot map off", {kHotMapOff}));
  if (on.hot_links == 0) return Invalid("no link entered the hot map");
  const double beyond_url =
      Per(on.bytes, on.hot_links) - Per(off.bytes, on.hot_links) - MeanUrlBytes(links);
  return Lines{{"Memory per hot link, beyond its URL",
                "B",
                {"Terse", {beyond_url}},
                {"allowance", {kHotLinkAllowanceBytes}},
                AtMost(1)}};
}

StatusOr<Lines> MeasureDisk(Lab& lab) {
  TERSE_ASSIGN(const auto links, lab.Links());
  TERSE_ASSIGN(const auto terse, lab.NewTerse("Terse"));
  TERSE_TRY(terse->Stop());
  TERSE_ASSIGN(const uint64_t terse_bytes, terse->CompactedBytes());
  TERSE_ASSIGN(const auto postgres, lab.NewPostgres("PostgreSQL"));
  TERSE_ASSIGN(const uint64_t postgres_bytes, postgres->CompactedBytes());
  return Lines{{"Disk per link, compacted",
                "B",
                {"Terse", {Per(terse_bytes, lab.options().links)}},
                {"PostgreSQL", {Per(postgres_bytes, links.size())}},
                AtMost(0.5)}};
}

StatusOr<Lines> MeasureLarge(Lab& lab) {
  const uint64_t count = lab.options().large_links;
  TERSE_ASSIGN(const FilledTerse large, FillAndPin(lab, count));
  TERSE_ASSIGN(const FilledTerse small, FillAndPin(lab, kFewLinks));
  // The visits come first, so that the large server starts with a full list of names to warm.
  TERSE_ASSIGN(const Line memory, PeakMemory(*large.server, large.links,
                                             StrFormat("Peak memory with %d links", count)));
  const std::array trials = {StartTrial(*large.server), StartTrial(*small.server)};
  TERSE_ASSIGN(const auto millis, Interleave(lab.options().rounds, trials));
  return Lines{{StrFormat("Ready with %d links", count), "ms", millis[0], millis[1], AtMost(2)},
               memory};
}

StatusOr<Lines> MeasureSoak(Lab& lab) {
  const uint64_t clicks = 4 * lab.options().clicks;
  const Environment settings = {kSmallCache, "TERSE_STORE_WRITE_BUFFER_SIZE=16MiB",
                                StrFormat("TERSE_ANALYTICS_FOLD_CLICKS=%d", clicks / kSoakFolds)};
  TERSE_ASSIGN(const auto links, lab.Links());
  TERSE_ASSIGN(const auto terse, lab.NewTerse("Terse", settings));
  TERSE_TRY(terse->VisitEach(links));
  HttpLoad load(terse->port(), Visits(links, {.stranger_every = kSoakStrangerEvery}),
                {.depth = 16});
  std::array<double, 3> peaks = {};
  for (double& peak : peaks) {
    TERSE_ASSIGN(const uint64_t bytes, PeakBytes(*terse, load, clicks / peaks.size() + 1));
    peak = Per(bytes, kMiB);
    Progress(StrFormat("  at most %.1f MiB resident, up to click %d", peak, load.units()));
  }
  TERSE_TRY(terse->FinishTurn());
  TERSE_TRY(terse->CheckNoClickDropped());
  TERSE_TRY(terse->Settle());
  TERSE_TRY(terse->CheckClicks(links.size() + load.units()));
  return Lines{{StrFormat("Peak memory in the last third of %d clicks", clicks),
                "MiB",
                {"Terse", {peaks[2]}},
                {"the middle third", {peaks[1]}},
                AtMost(1.1)}};
}

}  // namespace terse::bench
