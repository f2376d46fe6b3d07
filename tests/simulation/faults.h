// What goes wrong by itself. Each fault ends by itself too, within kLongestFault.
#pragma once

#include <functional>

#include "simulation/fleet.h"

namespace terse::simulation {

inline constexpr Duration kLongestFault = 6s;

class Faults {
 public:
  Faults(World& world, Fleet& fleet) : world_(world), fleet_(fleet), strand_(world.scheduler) {}

  void Cut();
  void BlackHole();
  void Partition();
  void Pause();
  void Restart();
  void Crash();
  void CrashAll();
  void StallDisk();
  void FailDisk();
  // Clocks stay wrong until they jump again.
  void JumpClock();

  // From now on, snapshots tend to be cut off, and their senders to stay away. `then` is told of
  // each such sender a moment later.
  void AmbushSnapshots(std::function<void(Machine& sender)> then);
  void EndAmbush() { fleet_.wires().Tap(nullptr); }

  // When the last fault so far ends.
  Duration end() const { return end_; }

 private:
  Duration DrawEnd();
  void StartLater(Machine& machine);

  World& world_;
  Fleet& fleet_;
  Strand strand_;
  Duration end_{};
};

}  // namespace terse::simulation
