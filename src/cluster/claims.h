// Runs this node's claims: gives each a lane, asks for the votes, and retries until its deadline.
#pragma once

#include <bitset>
#include <cstddef>
#include <deque>
#include <memory>

#include "cluster/attempt.h"
#include "cluster/mesh.h"
#include "cluster/polls.h"

namespace terse::cluster {

// Ends the claims of the regions whose removal is settled.
void CloseOwnerless(store::Transaction& transaction, const Roster& roster);

class Claims {
 public:
  Claims(Local& local, const Mesh& mesh, Polls& polls)
      : local_(local), mesh_(mesh), polls_(polls) {}

  void Start(std::unique_ptr<Claimant> claimant);
  // Ends the claims that a crash, a failed write or an earlier store has left open.
  void Tick();
  // This region, and those that are not known to be away.
  Slots Reachable() const;

 private:
  static constexpr size_t kLanes = 1024;
  using Shared = std::shared_ptr<Attempt>;

  void Try(Shared attempt);
  void Step(const Shared& attempt, decltype(&Attempt::Propose) step);
  void Canvass(const Shared& attempt);
  void Release(const Attempt& attempt, bool stored);
  void Finish(Attempt& attempt, const Status& stored);

  Local& local_;
  const Mesh& mesh_;
  Polls& polls_;
  std::bitset<kLanes> busy_;
  std::deque<Shared> without_lane_;
  size_t bytes_ = 0;  // Of every claimant.
  bool untidy_ = true;
  Duration next_tidy_{};
};

}  // namespace terse::cluster
