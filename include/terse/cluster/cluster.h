// This node's part in a cluster. docs/regions.md has the promises, and docs/replication.md the
// protocol.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include <absl/functional/any_invocable.h>

#include "terse/base/clock.h"
#include "terse/base/random.h"
#include "terse/base/status.h"
#include "terse/cluster/claimant.h"
#include "terse/cluster/network.h"
#include "terse/cluster/options.h"
#include "terse/cluster/report.h"
#include "terse/store/derived.h"
#include "terse/store/store.h"

namespace terse::cluster {

template <typename Result>
using Done = absl::AnyInvocable<void(Result)>;

// What replication needs from the layers above it.
struct Host {
  // Differs between a store and any copy of it, which is how a restored node knows.
  std::string fingerprint;
  store::Derived derived;
  // Whether the follower is still taking up the derived state of a snapshot. It must not block.
  std::function<bool()> adopting = [] { return false; };
  // Writes a new installation's first records, among them one of Kind::kInstallation.
  std::function<Status(store::Transaction& transaction)> found;
  // Serves what an edge gave to Forward. It must not block.
  std::function<void(std::string request, Done<std::string> respond)> serve;
};

// Sets what a store must know of its node before it opens.
void Configure(const Options& options, store::Options& store);
// Fails for a store that still belongs to a cluster, and so may not run as a single node.
Status CheckStandsAlone(store::Store& store);

// Safe to call from any thread, and no call waits. Each `done` runs on any thread, must not block,
// and is destroyed unrun once the network has stopped.
class Cluster {
 public:
  // The cluster must live until `network` is stopped and `store` is closed, and those two until it
  // is destroyed. Nothing happens before Start, so that indexers can be registered.
  static StatusOr<std::unique_ptr<Cluster>> Open(Options options, Host host, store::Store& store,
                                                 Network& network, const Clock& clock,
                                                 Entropy& entropy);
  virtual ~Cluster() = default;

  virtual void Start() = 0;

  // OK once this node has all that each reachable region had at the time of the call.
  virtual void CatchUp(Done<Status> done) = 0;
  // OK once another region has on disk all that is durable here at the time of the call.
  virtual void AwaitReplica(Done<Status> done) = 0;
  // Only on a region.
  virtual void Claim(std::unique_ptr<Claimant> claimant) = 0;
  // Has the nearest region serve `request`. By the time of its reply, what it wrote is here too.
  virtual void Forward(std::string request, Done<StatusOr<std::string>> done) = 0;

  virtual void Describe(Done<Report> done) = 0;
  virtual void Verify(Done<StatusOr<Verification>> done) = 0;
  // Fences another node. Without `force`, a majority of the regions must agree.
  virtual void Remove(std::string name, bool force, Done<Status> done) = 0;

  virtual Phase phase() const = 0;
  virtual const Member& self() const = 0;
  // Whether there is a second region that has not been removed.
  virtual bool has_replicas() const = 0;
  // False on an edge that reaches no region, and on a node that is empty or removed.
  virtual bool takes_writes() const = 0;
  // The name of the region that has `slot`; "unknown" if none has.
  virtual std::string_view RegionOf(uint8_t slot) const = 0;
};

}  // namespace terse::cluster
