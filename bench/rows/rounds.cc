#include "rows/rounds.h"

namespace terse::bench {
namespace {

// Charges a server for all the CPU time that it uses from construction on, even between its turns.
class Meter {
 public:
  explicit Meter(const Contender& contender)
      : server_(*contender.server),
        load_(*contender.load),
        start_(server_.CpuTime()),
        mark_(start_) {}

  const std::string& name() const { return server_.name(); }
  uint64_t units() const { return units_; }

  // The cost per unit since the previous turn.
  StatusOr<double> Turn(Nanos time) {
    const Nanos cpu_before = server_.CpuTime();
    const auto start = SteadyClock::now();
    const StatusOr<uint64_t> units = load_.Run({.time = time});
    const double seconds = InSeconds(SteadyClock::now() - start);
    TERSE_TRY(server_.Explain(units.status()));
    const double utilisation = InSeconds(server_.CpuTime() - cpu_before) / seconds;
    TERSE_TRY(server_.FinishTurn());

    units_ += *units;
    const Nanos previous = std::exchange(mark_, server_.CpuTime());
    const double cost = InMicros(mark_ - previous) / static_cast<double>(*units);
    Progress(StrFormat("  %-24s %7.2f µs %8.0f/s  core %3.0f%% busy  pid %d", server_.name(), cost,
                       static_cast<double>(*units) / seconds, 100 * utilisation, server_.pid()));
    return cost;
  }

  // Settles the server, and gives the cost per unit over everything.
  StatusOr<double> Total() {
    TERSE_TRY(server_.Settle());
    const Nanos end = server_.CpuTime();
    const double cost = InMicros(end - start_) / static_cast<double>(units_);
    Progress(StrFormat("  %-24s %7.2f µs over all %d, with %.2f s to settle", server_.name(), cost,
                       units_, InSeconds(end - mark_)));
    return cost;
  }

 private:
  Server& server_;
  Load& load_;
  Nanos start_;
  Nanos mark_;
  uint64_t units_ = 0;
};

// Gives each contender a turn, and then starts its meter.
StatusOr<std::vector<Meter>> WarmUp(Nanos turn, std::span<const Contender> contenders) {
  for (const auto& [server, load] : contenders) {
    TERSE_TRY(server->Explain(load->Run({.time = turn}).status()));
    TERSE_TRY(server->FinishTurn());
  }
  return std::vector<Meter>(contenders.begin(), contenders.end());
}

StatusOr<std::vector<Series>> TakeTurns(size_t rounds, Nanos turn, std::span<Meter> meters) {
  std::vector<Trial> trials;
  for (Meter& meter : meters) {
    trials.push_back({meter.name(), [&meter, turn] { return meter.Turn(turn); }});
  }
  return Interleave(rounds, trials);
}

}  // namespace

StatusOr<std::vector<Series>> Interleave(size_t rounds, std::span<const Trial> trials) {
  std::vector<Series> results(trials.size());
  for (size_t round = 0; round < rounds; ++round) {
    Progress(StrFormat("round %d of %d", round + 1, rounds));
    for (size_t step = 0; step < trials.size(); ++step) {
      const size_t i = round % 2 == 0 ? step : trials.size() - 1 - step;
      TERSE_ASSIGN(const double value, trials[i].measure());
      results[i].name = trials[i].name;
      results[i].values.push_back(value);
    }
  }
  return results;
}

StatusOr<std::vector<Series>> CompareCosts(size_t rounds, Nanos turn,
                                           std::span<const Contender> contenders) {
  TERSE_ASSIGN(std::vector<Meter> meters, WarmUp(turn, contenders));
  return TakeTurns(rounds, turn, meters);
}

StatusOr<std::vector<Series>> CompareTotalCosts(size_t rounds, Nanos turn,
                                                std::span<const Contender> contenders,
                                                uint64_t least_units) {
  TERSE_ASSIGN(std::vector<Meter> meters, WarmUp(turn, contenders));
  do {
    TERSE_TRY(TakeTurns(rounds, turn, meters).status());
  } while (meters.front().units() < least_units);
  std::vector<Series> costs;
  for (Meter& meter : meters) {
    TERSE_ASSIGN(const double cost, meter.Total());
    costs.push_back({meter.name(), {cost}});
  }
  return costs;
}

}  // namespace terse::bench
