// Catching up with every reachable region, for a request that would otherwise find nothing.
#pragma once

#include <cstddef>
#include <vector>

#include "cluster/mesh.h"
#include "cluster/polls.h"

namespace terse::cluster {

// Callers share rounds, and rounds overlap. So a caller waits little more than a round trip, and
// however many there are, a peer is asked at most a hundred times a second.
class Rounds {
 public:
  Rounds(Local& local, const Mesh& mesh, Polls& polls)
      : local_(local), mesh_(mesh), polls_(polls) {}

  // Joins a round that has not begun.
  void Join(Done<Status> done);

 private:
  void Begin();

  Local& local_;
  const Mesh& mesh_;
  Polls& polls_;
  std::vector<Done<Status>> next_;
  size_t waiting_ = 0;  // In all rounds.
  bool resting_ = false;
};

}  // namespace terse::cluster
