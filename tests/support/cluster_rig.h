// A cluster of real servers, with a proxy wherever one node dials another.
#pragma once

#include <functional>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "support/cluster_node.h"
#include "support/tcp_proxy.h"

namespace terse::testing {

inline constexpr std::optional<int> kEdge = std::nullopt;

// For the test's own thread. A wait that never ends throws, with what each node reports.
class ClusterRig {
 public:
  ClusterRig() = default;
  ClusterRig(const ClusterRig&) = delete;
  ClusterRig& operator=(const ClusterRig&) = delete;
  // Fails the test unless every node stops cleanly. Shows their logs if an exception ends it.
  ~ClusterRig();

  // A node that is not yet started. It and the others list each other from their next starts.
  ClusterNode& Add(const std::string& name, std::optional<int> slot);
  // The others leave it out from their next starts.
  void Unlist(const ClusterNode& node);
  // Starts the nodes that are not running, and waits until the cluster is healthy.
  void Start();
  // Waits for the first node's admin.key, and has every node's calls use it.
  void ShareKey();
  std::vector<ClusterNode*> running();

  void Set(const ClusterNode& one, const ClusterNode& other, Wire wire);
  // Sets its wires to all the others, and waits until both ends of each know.
  void Isolate(const ClusterNode& node, Wire wire = Wire::kCut);
  // The same, without the wait.
  void SetAll(const ClusterNode& node, Wire wire);
  // Makes every wire whole.
  void Mend();
  void Delay(Duration one_way);

  void Await(const std::string& what, const std::function<bool()>& holds);
  void AwaitState(const ClusterNode& observer, const ClusterNode& peer, const std::string& state);
  // Until the running nodes are ready and connected, and the regions among them vote.
  void AwaitHealthy();
  // Until each running node has all that the others have, and shows every click so far.
  void Converge();
  // Converges, and checks that the running nodes list the same links and `cluster verify` agrees.
  void CheckAgreement();
  // Converges, and checks the link's clicks by region on every running node.
  void CheckClicks(const std::string& code, const std::map<std::string, int>& by_region);

 private:
  using Route = std::pair<const ClusterNode*, const ClusterNode*>;  // Who dials whom.

  void Introduce(ClusterNode& dialler, ClusterNode& target);
  void AwaitEveryPair(const std::string& member, const std::string& value);

  std::list<ClusterNode> nodes_;
  std::map<Route, TcpProxy> proxies_;
  std::string admin_key_;
};

// Not yet started.
struct ThreeRegions : ClusterRig {
  ClusterNode& us = Add("us", 0);
  ClusterNode& eu = Add("eu", 1);
  ClusterNode& ap = Add("ap", 2);
};

// A person's visits, each of which must redirect.
void ClickTimes(const Site& site, const std::string& code, int times);
// Creates links with generated codes, in batches, and returns the codes.
Words ShortenMany(const Site& site, int count);

}  // namespace terse::testing
