// What follows from how much of the log each peer has confirmed: when a write is on a second
// region's disk, and how much of the log must be kept.
#pragma once

#include <deque>

#include "cluster/mesh.h"

namespace terse::cluster {

class Confirmations {
 public:
  Confirmations(Local& local, const Mesh& mesh) : local_(local), mesh_(mesh) {}

  // The requests that wait here are bounded by their connections, and by a deadline.
  void Await(store::LogIndex index, Done<Status> done);
  // After a confirmation, or when time has passed or peers have changed.
  void Review();
  // Keeps what a connected peer needs, and what no majority has. So a node that is cut off keeps
  // its own clicks, while the majority trims past it.
  void HoldLog() const;

 private:
  struct Waiter {
    store::LogIndex index;
    Duration deadline;
    Done<Status> done;
  };

  Local& local_;
  const Mesh& mesh_;
  std::deque<Waiter> waiters_;
};

}  // namespace terse::cluster
