// What a cluster that has settled must hold: the same on each of `nodes`, and all that was
// promised.
#pragma once

#include <span>

#include "simulation/fleet.h"
#include "simulation/history.h"

namespace terse::simulation {

void AuditRecords(World& world, std::span<Node* const> nodes, const History& history);
void AuditClicks(World& world, std::span<Node* const> nodes, const History& history);

}  // namespace terse::simulation
