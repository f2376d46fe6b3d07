// How long a distant server takes to get links that it lacks.
#include <algorithm>
#include <array>

#include "rows/lab.h"
#include "rows/rounds.h"
#include "rows/rows.h"
#include "servers/postgres_replication.h"

namespace terse::bench {
namespace {

// A round takes most of a minute.
constexpr size_t kMostRounds = 3;
// The slot of the region that catches up.
constexpr size_t kLate = kRegions - 1;

using Measure = std::function<StatusOr<double>()>;

// The seconds that `receiver` takes to `catch_up`.
StatusOr<double> Time(Server& receiver, const std::function<Status()>& catch_up) {
  const Nanos cpu_before = receiver.CpuTime();
  const Instant start = SteadyClock::now();
  TERSE_TRY(receiver.Explain(catch_up()));
  const double seconds = InSeconds(SteadyClock::now() - start);
  Progress(StrFormat("  %-24s caught up in %.2f s, with %.2f s of CPU", receiver.name(), seconds,
                     InSeconds(receiver.CpuTime() - cpu_before)));
  return seconds;
}

// Starts the late region, which is stopped, and times it until it is ready and has `links`.
StatusOr<double> TimeRegion(const Regions& regions, uint64_t links) {
  TerseServer& late = regions[kLate];
  TERSE_ASSIGN(const double seconds, Time(late, [&] {
                 TERSE_TRY(late.StartUnready());
                 Progress(StrFormat("  %s is catching up, with pid %d", late.name(), late.pid()));
                 TERSE_TRY(late.AwaitReady());
                 return late.AwaitLinks(links);
               }));
  TERSE_TRY(regions.AwaitSettled());
  TERSE_TRY(regions.Verify());
  return seconds;
}

// Times `subscriber` from `begin` until it has `last`, which is committed after or with the rest.
StatusOr<double> TimeSubscriber(const Publisher& publisher, Postgres& subscriber, const Link& last,
                                const std::function<Status()>& begin) {
  TERSE_ASSIGN(const double seconds, Time(subscriber, [&] {
                 TERSE_TRY(begin());
                 return AwaitLink(subscriber, last);
               }));
  TERSE_TRY(publisher.Verify(subscriber));
  TERSE_TRY(DropSubscription(subscriber));
  return seconds;
}

// Leaves the links that it has created in `links`.
StatusOr<double> ReplayInTerse(Lab& lab, std::vector<Link>& links) {
  TERSE_ASSIGN(const Regions regions, lab.NewEmptyRegions(kLate));
  TERSE_TRY(regions[kLate].Stop());
  TERSE_ASSIGN(links, regions[0].Fill(lab.options().links, 1));
  for (size_t slot = 0; slot < kLate; ++slot) {
    TERSE_TRY(regions[slot].AwaitLinks(links.size()));
    TERSE_TRY(regions[slot].AwaitQuiet());
  }
  return TimeRegion(regions, links.size());
}

StatusOr<double> ReplayInPostgres(Lab& lab, std::span<const Link> links) {
  TERSE_ASSIGN(const Publisher publisher, lab.NewPublisher({}));
  TERSE_ASSIGN(const auto subscriber, lab.NewSubscriber());
  TERSE_TRY(publisher.SubscribePaused(*subscriber));
  for (size_t done = 0; done < links.size(); done += kBatchLinks) {
    const size_t count = std::min(kBatchLinks, links.size() - done);
    TERSE_TRY(publisher.server().Add(links.subspan(done, count)));
  }
  TERSE_TRY(publisher.server().Vacuum());
  return TimeSubscriber(publisher, *subscriber, links.back(),
                        [&] { return ResumeSubscription(*subscriber); });
}

StatusOr<double> RefillRegion(const Regions& regions, uint64_t links) {
  TERSE_TRY(regions[kLate].Stop());
  std::filesystem::remove_all(regions[kLate].data());
  return TimeRegion(regions, links);
}

StatusOr<double> FillSubscriber(Lab& lab, const Publisher& publisher, const Link& last) {
  TERSE_ASSIGN(const auto subscriber, lab.NewSubscriber());
  return TimeSubscriber(publisher, *subscriber, last,
                        [&] { return publisher.Subscribe(*subscriber); });
}

// Terse goes first.
StatusOr<Lines> Race(const Lab& lab, std::string_view source, Measure terse, Trial postgres) {
  TERSE_TRY(MeasureRoundTrip().status());
  const std::array trials = {Trial{"Terse", std::move(terse)}, std::move(postgres)};
  TERSE_ASSIGN(const auto seconds, Interleave(std::min(lab.options().rounds, kMostRounds), trials));
  const std::string work =
      StrFormat("Catching up on %d links from %s", lab.options().links, source);
  return Lines{{work, "s", seconds[0], seconds[1], AtLeast(2)}};
}

}  // namespace

StatusOr<Lines> MeasureReplay(Lab& lab) {
  std::vector<Link> links;
  return Race(lab, "the log", [&] { return ReplayInTerse(lab, links); },
              {"PostgreSQL, a resumed subscription", [&] { return ReplayInPostgres(lab, links); }});
}

StatusOr<Lines> MeasureSnapshot(Lab& lab) {
  TERSE_ASSIGN(const auto links, lab.Links());
  TERSE_ASSIGN(const Regions regions, lab.NewRegions(kLate));
  TERSE_ASSIGN(const Publisher publisher, lab.NewPublisher(links));
  return Race(lab, "a snapshot", [&] { return RefillRegion(regions, lab.options().links); },
              {"PostgreSQL, a new subscription",
               [&] { return FillSubscriber(lab, publisher, links.back()); }});
}

}  // namespace terse::bench
