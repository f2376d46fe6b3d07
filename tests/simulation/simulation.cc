#include "simulation/simulation.h"

#include <functional>
#include <utility>
#include <vector>

#include "simulation/aftermath.h"
#include "simulation/audit.h"
#include "simulation/authors.h"
#include "simulation/faults.h"
#include "simulation/operator.h"
#include "simulation/visitors.h"

namespace terse::simulation {
namespace {

// Things that happen again and again, at random. Each seed has its own odds, and leaves some out:
// a rare state is reached sooner where little else disturbs it.
class Mix {
 public:
  explicit Mix(World& world) : world_(world), strand_(world.scheduler) {}

  void Add(uint64_t weight, const std::function<void()>& action) {
    if (!world_.dice.OneIn(4)) AddAlways(world_.dice.Between(1, 2 * weight), action);
  }
  void AddAlways(uint64_t weight, const std::function<void()>& action) {
    actions_.insert(actions_.end(), weight, action);
  }

  void Start(Duration mean_gap) {
    if (actions_.empty()) return;
    // They come in bursts.
    const Duration gap = world_.dice.Between(0ms, world_.dice.OneIn(2) ? 4 * mean_gap : 20ms);
    strand_.After(gap, [this, mean_gap] {
      world_.dice.Pick(actions_)();
      Start(mean_gap);
    });
  }
  void Stop() { strand_.Stop(); }

 private:
  World& world_;
  Strand strand_;
  std::vector<std::function<void()>> actions_;
};

class Run {
 public:
  explicit Run(World& world) : world_(world) {}
  // Their last callbacks go to the clients.
  ~Run() {
    for (Machine& machine : fleet_) fleet_.Crash(machine);
  }

  void Disturb();
  void Heal();
  void Check();

 private:
  enum class Needs : uint8_t { kRegion, kEdge, kNothing };

  void MixRequests();
  void MixFaults();
  template <typename Client>
  std::function<void()> Request(Needs needs, Client& client, void (Client::*request)(Node&));

  World& world_;
  Fleet fleet_{world_};
  History history_{world_, fleet_};
  Authors authors_{world_, fleet_, history_};
  Visitors visitors_{world_, fleet_, history_};
  Faults faults_{world_, fleet_};
  Operator operator_{world_, fleet_, history_};
  Mix requests_{world_};
  Mix troubles_{world_};
  Mix chores_{world_};
};

template <typename Client>
std::function<void()> Run::Request(Needs needs, Client& client, void (Client::*request)(Node&)) {
  return [this, needs, &client, request] {
    Machine& machine = needs == Needs::kEdge ? *std::prev(fleet_.end()) : fleet_.Any();
    if (!machine.node || (needs == Needs::kRegion && !machine.is_region())) return;
    machine.node->After(0ms, [&node = *machine.node, &client, request] {
      if (node.serving()) (client.*request)(node);
    });
  };
}

void Run::MixRequests() {
  using enum Needs;
  requests_.AddAlways(8, Request(kRegion, authors_, &Authors::Create));
  requests_.Add(2, Request(kRegion, authors_, &Authors::Retry));
  requests_.Add(5, Request(kRegion, authors_, &Authors::Edit));
  requests_.Add(4, Request(kRegion, authors_, &Authors::Delete));
  requests_.Add(5, Request(kNothing, visitors_, &Visitors::Click));
  requests_.Add(3, Request(kNothing, visitors_, &Visitors::CatchUp));
  requests_.Add(1, Request(kRegion, visitors_, &Visitors::Verify));
  if (world_.scenario.has_edge()) {
    requests_.Add(2, Request(kEdge, authors_, &Authors::Forward));
  }
}

void Run::MixFaults() {
  troubles_.Add(3, [this] { faults_.Cut(); });
  troubles_.Add(1, [this] { faults_.BlackHole(); });
  troubles_.Add(5, [this] { faults_.Partition(); });
  troubles_.Add(2, [this] { faults_.Pause(); });
  troubles_.Add(1, [this] { faults_.Restart(); });
  troubles_.Add(3, [this] { faults_.Crash(); });
  troubles_.Add(1, [this] { faults_.CrashAll(); });
  troubles_.Add(1, [this] { faults_.StallDisk(); });
  troubles_.Add(2, [this] { faults_.FailDisk(); });
  troubles_.Add(3, [this] { faults_.JumpClock(); });
  troubles_.Add(3, [this] { operator_.Wipe(fleet_.Any()); });
  troubles_.Add(8, [this] { operator_.Restore(); });
  troubles_.Add(1, [this] { operator_.Remove(); });
  if (world_.scenario.reckless) troubles_.Add(4, [this] { operator_.Rewind(); });
  chores_.AddAlways(1, [this] { operator_.BackUp(); });
  if (world_.scenario.trims) chores_.AddAlways(5, [this] { operator_.TrimLog(); });
}

void Run::Disturb() {
  const Scenario& scenario = world_.scenario;
  world_.Trace("%s", scenario.Describe());
  MixRequests();
  MixFaults();
  operator_.Deploy();
  requests_.Start(scenario.between_requests);
  chores_.Start(scenario.trims ? 300ms : 2s);
  // Most clusters are founded in peace.
  if (!world_.dice.OneIn(4)) world_.scheduler.RunFor(2s);
  if (world_.dice.OneIn(2)) {
    faults_.AmbushSnapshots([this](Machine& sender) {
      if (world_.dice.OneIn(2)) operator_.Wipe(sender);
    });
  }
  troubles_.Start(scenario.between_faults);
  world_.scheduler.RunFor(scenario.length);
}

void Run::Heal() {
  troubles_.Stop();
  faults_.EndAmbush();
  world_.scheduler.RunFor(world_.dice.UpTo(2s));
  requests_.Stop();
  world_.scheduler.RunFor(std::max(faults_.end() - world_.now(), 0ms));
  chores_.Stop();
  world_.Trace("all faults are over");
  Await(world_, "the cluster recovers",
        [this] { return operator_.idle() ? "" : "a removal or a return is not over"; });
  operator_.Leave();
}

void Run::Check() {
  if (world_.broken()) return;
  Aftermath aftermath(world_, fleet_);
  aftermath.AwaitSettled();
  if (world_.broken()) return;
  for (const Machine& machine : fleet_) {
    if (machine.condemned) history_.NoteLoss(machine);
  }
  AuditRecords(world_, aftermath.nodes(), history_);
  AuditClicks(world_, aftermath.nodes(), history_);
  aftermath.CheckVerifyAgrees();
  aftermath.CheckClaimable(authors_.aliases());
}

}  // namespace

Outcome Simulate(uint64_t seed, std::ostream* trace) {
  World world(seed, trace);
  Run run(world);
  run.Disturb();
  run.Heal();
  run.Check();
  return world.outcome();
}

}  // namespace terse::simulation
