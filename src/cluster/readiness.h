// Whether this node should get traffic.
#pragma once

#include <atomic>

#include "cluster/filler.h"
#include "cluster/mesh.h"
#include "cluster/rounds.h"
#include "terse/cluster/report.h"

namespace terse::cluster {

// A node is ready once it has caught up with the regions that it can reach. Only a snapshot takes
// that back, and not from a node that kept up with a majority, or a returning region could take
// all the others out of service.
class Readiness {
 public:
  Readiness(Local& local, const Mesh& mesh, Rounds& rounds, const Filler& filler)
      : local_(local), mesh_(mesh), rounds_(rounds), filler_(filler) {
    Publish();
  }

  void Review();
  // Safe from any thread.
  Phase phase() const { return phase_.load(std::memory_order_acquire); }

 private:
  bool KeptUpWithMajority() const;
  void Publish();

  Local& local_;
  const Mesh& mesh_;
  Rounds& rounds_;
  const Filler& filler_;
  bool caught_up_ = false;
  bool catching_up_ = false;
  std::atomic<Phase> phase_ = Phase::kEmpty;
};

}  // namespace terse::cluster
