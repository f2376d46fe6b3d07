// The state of the peers, as an operator is told it.
#pragma once

#include <string>
#include <vector>

#include "cluster/mesh.h"
#include "terse/cluster/report.h"

namespace terse::cluster {

PeerReport DescribePeer(const Local& local, const Peer& peer);
// Empty unless the peer's clock is too far from this node's.
std::string DescribeClock(const Peer& peer);
std::vector<std::string> ListWarnings(const Local& local, const Mesh& mesh);

}  // namespace terse::cluster
