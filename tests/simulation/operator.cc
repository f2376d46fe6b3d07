#include "simulation/operator.h"

#include <algorithm>
#include <utility>

#include "cluster/standing.h"
#include "terse/store/change_log.h"

namespace terse::simulation {
namespace {

Disk DurableCopyOf(Disk disk) {
  disk.KeepThrough(disk.synced());
  return disk;
}

}  // namespace

void Operator::After(Duration delay, Task chore) {
  ++chores_;
  strand_.After(delay, [this, chore = std::move(chore)]() mutable {
    --chores_;
    chore();
  });
}

void Operator::Deploy() {
  const Scenario& scenario = world_.scenario;
  fleet_[0].single = scenario.grows;
  for (Machine& machine : fleet_) {
    if (machine.is_region()) unproven_.insert(machine.place);
    After(world_.dice.UpTo(1s), [this, &machine] { fleet_.Start(machine); });
  }
  if (scenario.grows) {
    After(world_.dice.Between(1s, scenario.length / 2), [this] {
      world_.Count(Event::kGrowth);
      fleet_.Stop(fleet_[0]);
      fleet_[0].single = false;
      fleet_.Start(fleet_[0]);
    });
  }
  Watch();
}

void Operator::Watch() {
  for (const Place place : unproven_) {
    Node* node = fleet_[place].node.get();
    if (node == nullptr || node->cluster() == nullptr) continue;
    node->cluster()->Describe([this, place](const cluster::Report& report) {
      if (report.voting && unproven_.erase(place) > 0) world_.Trace("%s votes", report.self.name);
    });
  }
  strand_.After(world_.dice.Between(20ms, 300ms), [this] { Watch(); });
}

bool Operator::MayLose(const Machine& machine) {
  if (std::ranges::any_of(fleet_, &Machine::condemned) || returning_ || fleet_[0].single)
    return false;
  if (!world_.scenario.reckless) return unproven_.empty();
  // With every region empty, a new cluster would be founded, which is not the one to be checked.
  return std::ranges::any_of(fleet_, [&machine](const Machine& other) {
    Disk::View disk = other.disk.Durable();
    return &other != &machine && other.is_region() && !ReadFrontier(disk).empty();
  });
}

void Operator::ReplaceDisk(Machine& machine, Disk disk) {
  fleet_.Crash(machine);
  machine.disk = std::move(disk);
  machine.condemned = false;
  if (machine.is_region()) unproven_.insert(machine.place);
  history_.NoteLoss(machine);
  After(world_.dice.UpTo(4s), [this, &machine] { fleet_.Start(machine); });
}

void Operator::Wipe(Machine& machine) {
  if (!MayLose(machine)) return;
  world_.Count(Event::kWipe);
  WipeNow(machine);
}

void Operator::WipeNow(Machine& machine) {
  world_.Trace("%s is wiped", machine.name());
  // The copy may have writes that are lost now, whose names will be granted again.
  if (!world_.scenario.reckless || machine.condemned) copies_.erase(machine.place);
  ++machine.copies;
  ReplaceDisk(machine, {});
}

void Operator::BackUp() {
  const Machine& machine = fleet_.Any();
  world_.Trace("%s is copied", machine.name());
  copies_[machine.place] = DurableCopyOf(machine.disk);
}

void Operator::Restore() {
  Machine& machine = fleet_.Any();
  if (!copies_.contains(machine.place) || !MayLose(machine)) return;
  const bool unnoticed = world_.scenario.reckless && world_.dice.OneIn(2);
  world_.Trace("%s is %s", machine.name(), unnoticed ? "rolled back" : "restored");
  world_.Count(unnoticed ? Event::kRollback : Event::kRestore);
  if (!unnoticed) ++machine.copies;
  ReplaceDisk(machine, copies_[machine.place]);
}

void Operator::Rewind() {
  Machine& chosen = fleet_.Any();
  if (!world_.scenario.reckless || !MayLose(chosen)) return;
  Disk newer = DurableCopyOf(chosen.disk);
  for (Machine& machine : fleet_) {
    if (!MayLose(machine)) continue;
    world_.Trace("%s is rewound", machine.name());
    ++machine.copies;
    ReplaceDisk(machine, copies_[machine.place]);
  }
  After(world_.dice.Between(3s, 8s), [this, &chosen, newer = std::move(newer)] {
    if (!MayLose(chosen)) return;
    world_.Trace("%s gets its newer disk back", chosen.name());
    ++chosen.copies;
    ReplaceDisk(chosen, newer);
  });
}

void Operator::Remove() {
  Machine& machine = fleet_.Any();
  // An empty node would join again at once.
  Disk::View disk = machine.disk.Durable();
  if (!unproven_.empty() || !MayLose(machine) || cluster::IsEmpty(disk)) return;
  machine.condemned = true;
  removed_ = false;
  if (world_.dice.OneIn(2)) {
    fleet_.Crash(machine);
    After(world_.dice.UpTo(8s), [this, &machine] { fleet_.Start(machine); });
  }
  KeepRemoving(machine, world_.dice.OneIn(2));
}

// Asks one region after another until one confirms. Then the node is wiped, or left as it is.
void Operator::KeepRemoving(Machine& machine, bool force) {
  if (removed_) {
    world_.Count(force ? Event::kForcedRemoval : Event::kRemoval);
    if (world_.dice.OneIn(3)) return;
    After(world_.dice.UpTo(5s), [this, &machine] {
      world_.Count(Event::kRejoin);
      WipeNow(machine);
      AwaitReturn(machine);
    });
    return;
  }
  Machine& asked = fleet_.Any();
  if (asking_.expired() && &asked != &machine && asked.is_region() && asked.node &&
      asked.node->serving()) {
    world_.Trace("%s is asked to remove %s%s", asked.name(), machine.name(),
                 force ? " by force" : "");
    const auto token = std::make_shared<bool>();
    asking_ = token;
    auto done = [this, token](const Status& status) {
      world_.Trace("the removal ends: %s", status.ToString());
      removed_ = status.ok();
    };
    asked.node->cluster()->Remove(machine.name(), force, asked.node->Expect("Remove", done));
  }
  After(200ms, [this, &machine, force] { KeepRemoving(machine, force); });
}

// A node that has filled from one that had not heard of its removal must be wiped once more.
void Operator::AwaitReturn(Machine& machine) {
  returning_ = std::ranges::any_of(fleet_, [&machine](const Machine& other) {
    Disk::View disk = other.disk.Durable();
    return cluster::ReadMembership(disk, machine.name()) != cluster::Membership::kMember;
  });
  // With no third region to correct it, one that was restored to this time would think itself
  // alone.
  if (std::ranges::count_if(fleet_, &Machine::is_region) == 2 || world_.scenario.reckless) {
    copies_.clear();
  }
  if (!returning_) return;
  if (machine.node && machine.node->cluster()->phase() == cluster::Phase::kRemoved &&
      world_.dice.OneIn(20)) {
    WipeNow(machine);
  }
  After(200ms, [this, &machine] { AwaitReturn(machine); });
}

void Operator::TrimLog() {
  Machine& machine = fleet_.Any();
  if (!machine.node) return;
  machine.node->After(0ms, [this, &machine, &node = *machine.node] {
    Disk::View before = machine.disk.Latest();
    const store::LogIndex trimmed = ReadTrimmed(before).index;
    if (!node.clicks().Fold().ok()) return;
    node.queue().Blocking([&node] { return node.store().TrimLog(); }).IgnoreError();
    Disk::View after = machine.disk.Latest();
    if (ReadTrimmed(after).index == trimmed) return;
    world_.Trace("%s trims its log through %d", machine.name(), ReadTrimmed(after).index);
    world_.Count(Event::kTrim);
    CountMutualTrims(machine);
  });
}

void Operator::CountMutualTrims(const Machine& machine) {
  Disk::View here = machine.disk.Latest();
  for (const Machine& other : fleet_) {
    Disk::View there = other.disk.Latest();
    if (!ReadFrontier(there).Covers(ReadFloor(here)) &&
        !ReadFrontier(here).Covers(ReadFloor(there))) {
      world_.Count(Event::kMutualTrim);
    }
  }
}

}  // namespace terse::simulation
