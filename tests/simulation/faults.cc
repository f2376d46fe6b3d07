#include "simulation/faults.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "simulation/transcript.h"

namespace terse::simulation {

Duration Faults::DrawEnd() {
  Dice& dice = world_.dice;
  const Duration end =
      world_.now() + (dice.OneIn(2) ? dice.UpTo(kLongestFault) : dice.Between(2s, kLongestFault));
  end_ = std::max(end_, end);
  return end;
}

void Faults::Cut() {
  if (!fleet_.wires().CutOne()) return;
  world_.Count(Event::kCut);
  end_ = std::max(end_, world_.now() + kLongestReset);
}

void Faults::BlackHole() {
  if (!fleet_.wires().BlackHoleOne()) return;
  world_.Count(Event::kBlackHole);
  end_ = std::max(end_, world_.now() + kLongestFault);  // Only its silence ends it.
}

void Faults::AmbushSnapshots(std::function<void(Machine& sender)> then) {
  fleet_.wires().Tap([this, then = std::move(then)](Place from, Place to, std::string_view frame) {
    if (!IsSnapshotPiece(frame) || !world_.dice.OneIn(12)) return false;
    end_ = std::max(end_, world_.now() + kLongestReset);
    const Duration end = DrawEnd();
    world_.Trace("%s -> %s is blocked until %d", fleet_[from].name(), fleet_[to].name(),
                 end.count());
    fleet_.wires().BlockUntil(from, to, end);
    strand_.At(world_.dice.Between(world_.now(), end), [this, then, from] { then(fleet_[from]); });
    return true;
  });
}

// Between two sets of machines. Those in neither reach both.
void Faults::Partition() {
  const Duration end = DrawEnd();
  const bool one_way = world_.dice.OneIn(2);
  const uint64_t sets = world_.dice.Between(2, 3);
  std::array<std::vector<const Machine*>, 3> sides;
  for (const Machine& machine : fleet_) sides.at(world_.dice.Below(sets)).push_back(&machine);
  if (sides[0].empty() || sides[1].empty()) return;
  world_.Count(one_way ? Event::kOneWayPartition : Event::kPartition);
  for (const Machine* from : sides[0]) {
    for (const Machine* to : sides[1]) {
      world_.Trace("%s %s %s is blocked until %d", from->name(), one_way ? "->" : "<->", to->name(),
                   end.count());
      fleet_.wires().BlockUntil(from->place, to->place, end);
      if (!one_way) fleet_.wires().BlockUntil(to->place, from->place, end);
    }
  }
}

void Faults::Pause() {
  Machine& machine = fleet_.Any();
  if (!machine.node) return;
  const Duration end = DrawEnd();
  world_.Trace("%s is paused until %d", machine.name(), end.count());
  world_.Count(Event::kPause);
  machine.node->PauseUntil(end);
}

void Faults::StartLater(Machine& machine) {
  strand_.At(DrawEnd(), [this, &machine] { fleet_.Start(machine); });
}

void Faults::Restart() {
  Machine& machine = fleet_.Any();
  if (!machine.node) return;
  world_.Count(Event::kRestart);
  fleet_.Stop(machine);
  StartLater(machine);
}

// Rather of a node that has something to lose.
void Faults::Crash() {
  const auto unsynced = std::ranges::find_if(
      fleet_, [](const Machine& each) { return each.disk.synced() < each.disk.written(); });
  Machine& machine = unsynced != fleet_.end() ? *unsynced : fleet_.Any();
  if (!machine.node) return;
  world_.Count(Event::kCrash);
  fleet_.Crash(machine);
  StartLater(machine);
}

void Faults::CrashAll() {
  for (Machine& machine : fleet_) {
    if (!machine.node) continue;
    fleet_.Crash(machine);
    StartLater(machine);
  }
}

void Faults::StallDisk() {
  Machine& machine = fleet_.Any();
  if (!machine.node) return;
  const Duration end = DrawEnd();
  world_.Trace("the disk of %s stalls until %d", machine.name(), end.count());
  machine.node->queue().StallUntil(end);
}

void Faults::FailDisk() {
  Machine& machine = fleet_.Any();
  if (!machine.node) return;
  const Duration end = DrawEnd();
  world_.Trace("the disk of %s is faulty until %d", machine.name(), end.count());
  machine.node->database().FailAfter(world_.dice.Below(12), end);
}

void Faults::JumpClock() {
  constexpr std::array<Duration, 5> kBounds = {0s, 2s, 30s, 48h, std::chrono::years(10)};
  Machine& machine = fleet_.Any();
  const Duration bound = world_.dice.Pick(kBounds);
  const Duration error = world_.dice.Between(-bound, bound);
  world_.Trace("the clock of %s is %d ms ahead", machine.name(), error.count());
  world_.Count(Event::kClockJump);
  machine.clock.SetError(error);
}

}  // namespace terse::simulation
