// This node, as every part of replication sees it.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <utility>

#include "cluster/standing.h"
#include "terse/cluster/cluster.h"

namespace terse::cluster {

// What a node's entries are known by, in every epoch.
uint64_t NodeIdOf(std::string_view name);

// For the network's thread. A plan may use the constant members.
class Local {
 public:
  using Plan = absl::AnyInvocable<Status(store::Transaction&)>;

  Local(Options options, Host host, store::Store& store, Network& network, const Clock& clock,
        Entropy& entropy, Standing standing);

  // Runs `plan` on the committing thread, and `then` on the network's with its durable result.
  template <typename PlanFunction, typename ThenFunction>
  void Write(size_t bytes, PlanFunction plan, ThenFunction then) {
    store.Write(store::Ack::kDisk, bytes, std::move(plan),
                [this, then = std::move(then)](auto result) mutable {
                  network.Post([then = std::move(then), result = std::move(result)]() mutable {
                    then(std::move(result));
                  });
                });
  }
  // The same, and standing() shows the change by the time that `then` runs.
  void Change(Plan plan, Done<Status> then);
  // Brings standing() up to date soon, if the store has moved on.
  void Refresh();
  // Called whenever standing() has been read again.
  void OnStanding(std::function<void()> notify) { on_standing_ = std::move(notify); }

  // Durable, and usually a moment old.
  const Standing& standing() const { return standing_; }
  const store::Origin& origin() const { return origin_; }
  // False while the store cannot write, or has reopened since standing() was read. What was said
  // over a connection may then be untrue.
  bool usable() const { return store.origin() == origin_ && store.health().ok(); }

  // Another node has entries of this one's that it has forgotten.
  void NoticeRollback();
  // Takes no writes for a while, since it is about to be removed.
  void Retire();
  bool removed() const;
  bool voting() const { return self.slot && standing_.sound && rollbacks_unsaved_ == 0; }
  // Rises with each NoticeRollback.
  uint64_t rollbacks() const { return rollbacks_; }

  const Options options;
  const Member& self;
  const Host host;
  store::Store& store;
  Network& network;
  const Clock& clock;
  Random random;
  bool filling = false;    // It is taking a snapshot.
  uint64_t snapshots = 0;  // How many it has begun.

 private:
  Standing standing_;
  store::Origin origin_;
  std::function<void()> on_standing_;
  bool refreshing_ = false;
  uint64_t rollbacks_ = 0;
  uint64_t rollbacks_unsaved_ = 0;
  Duration retired_until_{};
};

}  // namespace terse::cluster
