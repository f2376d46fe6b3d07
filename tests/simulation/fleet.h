// The machines, and starting and stopping their nodes.
#pragma once

#include <deque>

#include "simulation/node.h"

namespace terse::simulation {

class Fleet {
 public:
  explicit Fleet(World& world);

  auto begin() { return machines_.begin(); }
  auto end() { return machines_.end(); }
  Machine& operator[](Place place) { return machines_[place]; }
  Machine& Any() { return world_.dice.Pick(machines_); }
  Wires& wires() { return wires_; }

  // Before the first start.
  void OnForwarded(Node::Serve serve) { serve_ = std::move(serve); }
  // Each does nothing if the node is already so.
  void Start(Machine& machine);
  void Stop(Machine& machine);
  void Crash(Machine& machine);

 private:
  World& world_;
  Wires wires_;
  Node::Serve serve_;
  std::deque<Machine> machines_;
};

}  // namespace terse::simulation
