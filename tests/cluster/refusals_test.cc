// A node that does not belong is refused, with a message that says why.
#include <algorithm>
#include <string>
#include <vector>

#include <boost/json.hpp>
#include <catch2/catch.hpp>

#include "cluster/tls_endpoint.h"
#include "cluster/wire.h"
#include "support/cluster_rig.h"

namespace terse::cluster {
namespace {

namespace json = boost::json;
using Catch::Contains;
using testing::ClusterNode;
using testing::ClusterRig;
using testing::Finished;
using testing::TempDir;
using testing::ThreeRegions;

// In the node's status and in its log.
void AwaitRefusal(ClusterRig& rig, ClusterNode& node, const std::string& cause) {
  rig.Await(StrFormat("%s to report \"%s\"", node.name(), cause), [&] {
    const json::value status = json::parse(node.Run({"cluster", "status", "--json"}).out);
    return std::ranges::any_of(status.at("peers").as_array(), [&](const json::value& peer) {
      return Contains(cause).match(json::serialize(peer.at("error")));
    });
  });
  node.process().AwaitLog(cause);
}

struct TwoRegions : ClusterRig {
  ClusterNode& us = Add("us", 0);
  ClusterNode& eu = Add("eu", 1);
};

TEST_CASE("A node with a wrong secret is refused", "[cluster]") {
  TwoRegions rig;
  rig.Start();
  rig.eu.Stop();
  rig.eu.Wipe();
  rig.eu.settings().secrets = {"a wrong secret, of at least 32 characters"};
  rig.eu.Start();
  AwaitRefusal(rig, rig.eu, "secret");
  AwaitRefusal(rig, rig.us, "secret");
  CHECK(!rig.eu.Ready());
  CHECK_THAT(rig.us.Log() + rig.eu.Log(),
             !Contains(testing::kClusterSecret) && !Contains("a wrong secret, of"));
}

TEST_CASE("A node is refused only if it shares no protocol version", "[cluster]") {
  TwoRegions rig;
  rig.us.Start();
  TlsEndpoint later(testing::kClusterSecret);
  const uint64_t oldest = kNewestProtocol + GENERATE(0, 1);
  const ConnectionId connection = later.Dial(rig.us.cluster_port().address());
  later.AwaitOpened();
  later.Send(connection, Frame(Hello{oldest, oldest + 1, "eu", 2, "us", 1, 0, true}));

  std::vector<Message> heard;
  REQUIRE(later.Await([&](TlsEndpoint::Heard& so_far) {
    FrameReader reader;
    reader.Feed(so_far.received[connection]);
    heard.clear();
    while (auto message = reader.Next().value()) heard.push_back(*std::move(message));
    return heard.size() >= 2;
  }));
  if (oldest == kNewestProtocol) {
    CHECK(std::holds_alternative<Pulse>(heard[1]));
  } else {
    CHECK_THAT(std::get<Farewell>(heard[1]).reason, Contains("protocol versions"));
  }
}

TEST_CASE("A node with the data of another cluster is refused", "[cluster]") {
  TwoRegions rig;
  rig.Start();
  rig.us.Shorten({{"alias", "ours"}});
  const TempDir foreign;
  testing::ServerProcess(foreign / "data").Shorten({{"alias", "theirs"}});
  rig.eu.Stop();
  rig.eu.RestoreFrom(foreign / "data");
  rig.eu.Start();
  AwaitRefusal(rig, rig.eu, "another cluster");
  AwaitRefusal(rig, rig.us, "another cluster");
  CHECK(rig.us.Destination("theirs") == "404");
  CHECK(rig.eu.Destination("ours") == "404");
}

TEST_CASE("A second node with a name that is in use is refused", "[cluster]") {
  TwoRegions rig;
  rig.Start();
  ClusterNode& twin = rig.Add("eu", 1);
  std::erase_if(twin.settings().peers, [](const auto& peer) { return peer.name == "eu"; });
  twin.Start();
  AwaitRefusal(rig, twin, "name");
  CHECK(!twin.Ready());
  twin.Stop();
  CHECK(rig.us.Create({{"alias", "menu"}}).status == 201);
  rig.CheckAgreement();
}

TEST_CASE("A node with a slot that is in use is refused", "[cluster]") {
  ThreeRegions rig;
  rig.Start();
  rig.ap.Stop();
  rig.ap.Wipe();
  rig.ap.settings().slot = 1;
  const Finished checked = rig.ap.FailToStart();
  CHECK(checked.exit_code == 1);
  CHECK_THAT(checked.err, Contains("slot"));

  // Its own file no longer shows the clash.
  rig.ap.settings().peers.back().slot = 2;
  rig.ap.Start();
  AwaitRefusal(rig, rig.ap, "slot");
  AwaitRefusal(rig, rig.eu, "slot");
  CHECK(!rig.ap.Ready());
}

TEST_CASE("A node that the others do not list is refused", "[cluster]") {
  TwoRegions rig;
  rig.Start();
  ClusterNode& stranger = rig.Add("ap", 2);
  stranger.Start();
  AwaitRefusal(rig, stranger, "not in the configuration");
  CHECK(!stranger.Ready());
}

TEST_CASE("An address that leads to another node than it should is refused", "[cluster]") {
  ThreeRegions rig;
  std::vector<ClusterNode::Peer>& peers = rig.us.settings().peers;
  std::swap(peers[0].address, peers[1].address);
  rig.eu.settings().peers[0].address = rig.ap.settings().peers[1].address;  // It dials itself.
  rig.us.Start();
  rig.eu.Start();
  AwaitRefusal(rig, rig.us, "name");
  AwaitRefusal(rig, rig.eu, "name");
}

}  // namespace
}  // namespace terse::cluster
