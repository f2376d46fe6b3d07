#include "simulation/fleet.h"

#include "terse/store/change_log.h"

namespace terse::simulation {

Fleet::Fleet(World& world) : world_(world), wires_(world) {
  for (Place place = 0; place < world.scenario.members.size(); ++place) {
    machines_.emplace_back(world, place);
  }
}

void Fleet::Start(Machine& machine) {
  if (machine.node) return;
  world_.Trace("%s starts%s", machine.name(), machine.single ? " as a single node" : "");
  machine.node = std::make_unique<Node>(world_, wires_, machine, serve_);
}

void Fleet::Stop(Machine& machine) {
  if (!machine.node) return;
  world_.Trace("%s stops", machine.name());
  machine.node.reset();
}

void Fleet::Crash(Machine& machine) {
  if (!machine.node) return;
  world_.Trace("%s crashes", machine.name());
  if (world_.dice.OneIn(2)) wires_.Unplug(machine.place);
  const store::Origin origin = machine.node->store().origin();
  machine.node->database().Fail();
  machine.node.reset();
  const auto last_at = [&origin](const Machine& any) {
    Disk::View disk = any.disk.Latest();
    return store::ReadFrontier(disk).LastOf(origin);
  };
  for (const Machine& other : machines_) {
    if (last_at(other) <= last_at(machine)) continue;
    world_.Break("only synced entries are shipped: %s has one that %s lost", other.name(),
                 machine.name());
  }
}

}  // namespace terse::simulation
