#include <algorithm>
#include <array>

#include "load/visits.h"
#include "rows/lab.h"
#include "rows/rounds.h"
#include "rows/rows.h"
#include "servers/floor.h"

namespace terse::bench {
namespace {

Contender Visiting(Server* server, std::unique_ptr<Traffic> traffic, Shape shape = {}) {
  return {server, std::make_unique<HttpLoad>(server->port(), std::move(traffic), shape)};
}

StatusOr<Lines> Duel(const Lab& lab, std::string work, Contender terse, Contender peer,
                     Target target) {
  const std::array contenders = {std::move(terse), std::move(peer)};
  TERSE_ASSIGN(const auto costs, CompareCosts(lab.options().rounds, lab.turn(), contenders));
  return Lines{{std::move(work), kCpuMicros, costs[0], costs[1], target}};
}

StatusOr<Lines> DuelWithNginx(Lab& lab, std::string work, Shape shape, Target target) {
  TERSE_ASSIGN(const auto links, lab.Links());
  TERSE_ASSIGN(TerseServer* const terse, lab.HotTerse());
  TERSE_ASSIGN(Server* const nginx, lab.NginxMap());
  const VisitStyle style{.close = shape.one_use};
  TERSE_ASSIGN(Lines lines, Duel(lab, std::move(work), Visiting(terse, Visits(links, style), shape),
                                 Visiting(nginx, Visits(links, style), shape), target));
  TERSE_TRY(terse->CheckNoClickDropped());
  return lines;
}

StatusOr<std::vector<std::unique_ptr<Server>>> StartFloors(Lab& lab) {
  std::vector<std::unique_ptr<Server>> floors;
  TERSE_ASSIGN(floors.emplace_back(), lab.NewFloor(kEpollLoop));
  if (UringWorks()) {
    TERSE_ASSIGN(floors.emplace_back(), lab.NewFloor(kUringLoop));
  } else {
    Progress("io_uring is not available, so the floor has only its epoll loop");
  }
  return floors;
}

// Terse, nginx map, nginx + Redis and the floors, under the same visits.
struct Field {
  static StatusOr<Field> Start(Lab& lab, Contender terse) {
    TERSE_ASSIGN(const auto links, lab.Links());
    TERSE_ASSIGN(Server* const nginx, lab.NginxMap());
    TERSE_ASSIGN(Server* const redis, lab.NginxRedis());
    Field field;
    TERSE_ASSIGN(field.floors, StartFloors(lab));
    field.contenders.push_back(std::move(terse));
    for (Server* peer : {nginx, redis}) field.contenders.push_back(Visiting(peer, Visits(links)));
    for (const auto& floor : field.floors) {
      field.contenders.push_back(
          Visiting(floor.get(), Visits(links, {.constant_location = kFloorLocation})));
    }
    return field;
  }

  std::vector<std::unique_ptr<Server>> floors;
  std::vector<Contender> contenders;
};

// The costs of a Field's contenders, with the cheaper floor's.
struct FieldCosts {
  explicit FieldCosts(std::span<const Series> costs)
      : terse(costs[0]),
        nginx(costs[1]),
        redis(costs[2]),
        floor(std::ranges::min(costs.subspan(3), {}, Median)) {}

  Series AboveFloor(const Series& cost) const {
    return {cost.name, {Median(cost) - Median(floor)}};
  }

  Series terse, nginx, redis, floor;
};

// Replies a second over one turn at full load.
StatusOr<double> PeakRate(Server& server, HttpLoad& load, Nanos turn) {
  const auto start = SteadyClock::now();
  const StatusOr<uint64_t> replies = load.Run({.time = turn});
  TERSE_TRY(server.Explain(replies.status()));
  const double rate = static_cast<double>(*replies) / InSeconds(SteadyClock::now() - start);
  Progress(StrFormat("  %-24s %8.0f/s", server.name(), rate));
  TERSE_TRY(server.FinishTurn());
  return rate;
}

Trial P99Trial(Server& server, HttpLoad& load, double rate, Nanos turn) {
  return {server.name(), [&server, &load, rate, turn]() -> StatusOr<double> {
            const auto micros = load.RunAtRate(rate, turn);
            TERSE_TRY(server.Explain(micros.status()));
            TERSE_TRY(server.FinishTurn());
            const double p99 = Quantile(*micros, 0.99);
            Progress(StrFormat("  %-24s p50 %6.1f µs  p99 %7.1f µs  p99.9 %7.1f µs  pid %d",
                               server.name(), Quantile(*micros, 0.5), p99, Quantile(*micros, 0.999),
                               server.pid()));
            return p99;
          }};
}

}  // namespace

StatusOr<Lines> MeasureHot(Lab& lab) {
  TERSE_ASSIGN(const auto links, lab.Links());
  TERSE_ASSIGN(Server* const terse, lab.HotTerse());
  TERSE_ASSIGN(const Field field, Field::Start(lab, Visiting(terse, Visits(links))));
  TERSE_ASSIGN(const auto series, CompareCosts(lab.options().rounds, lab.turn(), field.contenders));
  const FieldCosts costs(series);
  const auto against = [&](const Series& peer, double ratio) {
    return Line{"Hot redirects", kCpuMicros, costs.terse, peer, AtLeast(ratio)};
  };
  return Lines{against(costs.nginx, 1.2), against(costs.floor, 0.85), against(costs.redis, 4.5)};
}

StatusOr<Lines> MeasureRecorded(Lab& lab) {
  TERSE_ASSIGN(const auto links, lab.Links());
  TERSE_ASSIGN(const auto terse, lab.NewTerse("Terse"));
  TERSE_TRY(terse->VisitEach(links));
  TERSE_TRY(terse->Compact());  // Or those visits would be folded under measure.
  auto owned_load = std::make_unique<HttpLoad>(terse->port(), Visits(links));
  const HttpLoad& load = *owned_load;
  TERSE_ASSIGN(const Field field, Field::Start(lab, {terse.get(), std::move(owned_load)}));
  const uint64_t requests = lab.options().clicks * 45 / 100;  // By default, over two folds.
  TERSE_ASSIGN(const auto series,
               CompareTotalCosts(lab.options().rounds, lab.turn(), field.contenders, requests));
  TERSE_TRY(terse->CheckClicks(links.size() + load.units()));
  const FieldCosts costs(series);
  const std::string work = "Recorded redirects, folds included";
  return Lines{{work + ", above the floor", kCpuMicros, costs.AboveFloor(costs.terse),
                costs.AboveFloor(costs.nginx), AtMost(0.5)},
               {work, kCpuMicros, costs.terse, costs.nginx, {}},
               {work, kCpuMicros, costs.terse, costs.redis, AtLeast(4)}};
}

StatusOr<Lines> MeasurePipelined(Lab& lab) {
  return DuelWithNginx(lab, "Pipelined 16 deep", {.depth = 16}, AtLeast(4));
}

StatusOr<Lines> MeasureConnections(Lab& lab) {
  return DuelWithNginx(lab, "A connection per request", {.one_use = true}, AtLeast(1));
}

StatusOr<Lines> MeasureMapOff(Lab& lab) {
  TERSE_ASSIGN(const auto links, lab.Links());
  TERSE_ASSIGN(const auto terse, lab.NewTerse("Terse, hot map off", {kHotMapOff}));
  TERSE_ASSIGN(Server* const redis, lab.NginxRedis());
  Contender uncached = Visiting(terse.get(), Visits(links));
  // The usual warm-up of one turn is too short for the store's cache.
  TERSE_TRY(terse->Explain(uncached.load->Run({.requests = links.size() / 4}).status()));
  return Duel(lab, "Hot map off", std::move(uncached), Visiting(redis, Visits(links)),
              AtLeast(1.5));
}

StatusOr<Lines> MeasureUnknown(Lab& lab) {
  TERSE_ASSIGN(const auto links, lab.Links());
  TERSE_ASSIGN(Server* const terse, lab.HotTerse());
  TERSE_ASSIGN(Server* const redis, lab.NginxRedis());
  return Duel(lab, "Unknown names", Visiting(terse, UnknownVisits(links)),
              Visiting(redis, UnknownVisits(links)), AtLeast(1.5));
}

StatusOr<Lines> MeasureLatency(Lab& lab) {
  TERSE_ASSIGN(const auto links, lab.Links());
  TERSE_ASSIGN(Server* const terse, lab.HotTerse());
  TERSE_ASSIGN(Server* const nginx, lab.NginxMap());
  HttpLoad terse_load(terse->port(), Visits(links));
  HttpLoad nginx_load(nginx->port(), Visits(links));
  // Finding the peak rates also warms both up.
  const std::array peak_trials = {
      Trial{terse->name(), [&] { return PeakRate(*terse, terse_load, lab.turn()); }},
      Trial{nginx->name(), [&] { return PeakRate(*nginx, nginx_load, lab.turn()); }}};
  TERSE_ASSIGN(const auto peaks, Interleave(3, peak_trials));
  const double rate = Median(peaks[1]) / 2;

  const std::array trials = {P99Trial(*terse, terse_load, rate, lab.turn()),
                             P99Trial(*nginx, nginx_load, rate, lab.turn())};
  // More rounds than usual: a tail is far noisier than a mean, as every stall shows in it.
  // An even number, so that each server goes first equally often.
  TERSE_ASSIGN(const auto p99, Interleave(2 * lab.options().rounds, trials));
  const std::string work = StrFormat("p99 at half of nginx's peak rate (%.0f/s)", rate);
  return Lines{{work, "µs", p99[0], p99[1], AtMost(1)}};
}

}  // namespace terse::bench
