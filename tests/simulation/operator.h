// What a person does to a cluster. A careful one lets one disk go at a time, and the next only once
// every region votes again.
#pragma once

#include <map>
#include <memory>
#include <set>

#include "simulation/fleet.h"
#include "simulation/history.h"

namespace terse::simulation {

class Operator {
 public:
  Operator(World& world, Fleet& fleet, History& history)
      : world_(world), fleet_(fleet), history_(history), strand_(world.scheduler) {}

  // Starts every node, some late.
  void Deploy();
  // Each may decline, where that is careful.
  void Wipe(Machine& machine);
  void Restore();
  void Remove();
  // Restores or wipes every node at once, and later puts one's newer disk back. Only if reckless.
  void Rewind();
  void BackUp();
  // As the store does each minute.
  void TrimLog();

  // Whether it has nothing more to do.
  bool idle() const { return chores_ == 0; }
  // Takes no further note of the cluster.
  void Leave() { strand_.Stop(); }

 private:
  void After(Duration delay, Task chore);
  void Watch();
  bool MayLose(const Machine& machine);
  void ReplaceDisk(Machine& machine, Disk disk);
  void WipeNow(Machine& machine);
  void KeepRemoving(Machine& machine, bool force);
  void AwaitReturn(Machine& machine);
  void CountMutualTrims(const Machine& machine);

  World& world_;
  Fleet& fleet_;
  History& history_;
  Strand strand_;
  std::map<Place, Disk> copies_;
  std::set<Place> unproven_;    // Regions that have not been seen to vote with their present disk.
  bool removed_ = false;        // The latest removal has been confirmed.
  bool returning_ = false;      // A removed node was wiped, and some node still has it as removed.
  std::weak_ptr<bool> asking_;  // Lives as long as a request to remove may be answered.
  int chores_ = 0;
};

}  // namespace terse::simulation
