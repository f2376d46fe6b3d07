#include "simulation/machine.h"

#include "cluster/standing.h"
#include "simulation/node.h"

namespace terse::simulation {

Machine::Machine(World& world, Place place)
    : place(place), member(world.scenario.members[place]), clock(world) {}

Machine::~Machine() = default;

bool Machine::Votes() const {
  Disk::View durable = disk.Durable();
  return is_region() && !condemned && cluster::IsSound(durable, Fingerprint());
}

}  // namespace terse::simulation
