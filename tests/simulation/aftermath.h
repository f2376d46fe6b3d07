// What a cluster must manage once nothing goes wrong any more, each within a bounded time.
#pragma once

#include <set>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>

#include "simulation/fleet.h"

namespace terse::simulation {

// Runs the world until `obstacle` returns nothing, or else breaks `promise` with what it returned.
void Await(World& world, const char* promise, absl::FunctionRef<std::string()> obstacle);

class Aftermath {
 public:
  // Every node must be running.
  Aftermath(World& world, Fleet& fleet);

  // Those that have not been removed.
  const std::vector<Node*>& nodes() const { return nodes_; }

  // Until every node is ready and has every entry, every region votes, every call is answered and
  // no claim is open.
  void AwaitSettled();
  void CheckVerifyAgrees();
  // Deletes the links that have those names, and creates them again.
  void CheckClaimable(const std::set<std::string>& aliases);

 private:
  std::string FindUnsettled();
  std::string FindUnready(Node& node);
  Node& AnyRegion();
  void AwaitAnswers(Node& node);

  World& world_;
  Fleet& fleet_;
  std::vector<Node*> nodes_;
};

}  // namespace terse::simulation
