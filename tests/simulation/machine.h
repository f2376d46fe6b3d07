// What outlives a process: a place in the cluster, a disk, and a clock that may be wrong.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>

#include "simulation/disk.h"
#include "simulation/wires.h"
#include "simulation/world.h"
#include "terse/base/clock.h"

namespace terse::simulation {

class WrongClock final : public Clock {
 public:
  explicit WrongClock(const World& world) : world_(world) {}

  Time Now() const override { return kStart + world_.now() + error_; }
  Duration Elapsed() const override { return world_.now(); }

  void SetError(Duration error) {
    furthest_ = furthest();
    error_ = error;
    earliest_ = std::min(earliest_, Now());
  }
  // Of all the times that it has shown.
  Time earliest() const { return earliest_; }
  Time furthest() const { return std::max(furthest_, Now()); }

 private:
  static constexpr Time kStart = std::chrono::sys_days(std::chrono::year(2030) / 1 / 1) - 5s;

  const World& world_;
  Duration error_{};
  Time earliest_ = kStart;
  Time furthest_ = kStart;
};

class Node;

struct Machine {
  Machine(World& world, Place place);
  ~Machine();

  const std::string& name() const { return member.name; }
  bool is_region() const { return member.slot.has_value(); }
  std::string Fingerprint() const { return StrFormat("%s/%d", name(), copies); }
  bool Votes() const;

  const Place place;
  const cluster::Member& member;
  WrongClock clock;
  Disk disk;
  uint64_t copies = 0;     // How often its disk has been replaced by one that can be told apart.
  bool single = false;     // It is configured with no cluster.
  bool condemned = false;  // The operator has asked for its removal, and not wiped it since.
  std::unique_ptr<Node> node;  // Null while it is down.
};

}  // namespace terse::simulation
