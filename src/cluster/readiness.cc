#include "cluster/readiness.h"

#include <algorithm>

#include "terse/base/log.h"

namespace terse::cluster {

void Readiness::Review() {
  const Standing& standing = local_.standing();
  if (standing.empty || (filler_.replacing() && !KeptUpWithMajority())) caught_up_ = false;
  const auto unmet = [](const Peer* peer) {
    return peer->filled() != nullptr && !peer->channel->caught_up();
  };
  const bool busy =
      standing.empty || local_.filling || standing.awaits_adoption || local_.host.adopting();
  if (!standing.empty && !local_.store.health().ok()) {
    caught_up_ = true;  // It cannot do better, and its links still redirect.
  } else if (!busy && !catching_up_ &&
             (!caught_up_ || std::ranges::any_of(mesh_.voters(), unmet))) {
    catching_up_ = true;
    rounds_.Join([this, snapshots = local_.snapshots](const Status& outcome) {
      catching_up_ = false;
      caught_up_ = caught_up_ || (outcome.ok() && snapshots == local_.snapshots);
      Publish();
    });
  }
  Publish();
}

bool Readiness::KeptUpWithMajority() const {
  Slots current;
  if (local_.self.slot) current.set(*local_.self.slot);
  for (const Peer* peer : mesh_.voters()) {
    current[*peer->member.slot] = peer->up() != nullptr && peer->channel->caught_up();
  }
  return local_.standing().roster.IsMajority(current);
}

void Readiness::Publish() {
  Phase phase = caught_up_ ? Phase::kReady : Phase::kFilling;
  if (local_.removed()) phase = Phase::kRemoved;
  if (local_.standing().empty) phase = Phase::kEmpty;
  if (phase_.exchange(phase) == phase) return;
  if (phase == Phase::kReady) LogInfo("this node has caught up, and is ready");
  if (phase == Phase::kRemoved)
    LogWarning("this node was removed from the cluster, and takes no writes");
}

}  // namespace terse::cluster
