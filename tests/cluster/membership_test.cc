// Changing who is in a cluster, in the steps that docs/regions.md gives.
#include <string>

#include <catch2/catch.hpp>

#include "support/cluster_rig.h"

namespace terse::cluster {
namespace {

using Catch::Contains;
using testing::ClickTimes;
using testing::ClusterNode;
using testing::ClusterRig;
using testing::Finished;
using testing::Reply;
using testing::ShortenMany;
using testing::ThreeRegions;
using testing::Wire;
using testing::Words;

constexpr const char* kUrl = "https://example.com/";

// One node at a time, each once the one before it is ready.
void RestartInTurn(ClusterRig& rig) {
  for (ClusterNode* node : rig.running()) {
    node->Restart();
    rig.Await("readiness", [&] { return node->Ready(); });
  }
}

int Remove(const ClusterNode& on, const std::string& name) {
  return on.Call({"DELETE", "/api/v1/cluster/nodes/" + name}).status;
}

TEST_CASE("A single node grows into a cluster, with its links, keys and clicks", "[cluster]") {
  ThreeRegions rig;
  rig.us.settings().clustered = false;
  rig.us.Start();
  rig.ShareKey();
  CHECK(rig.us.Report().at("/role") == "single");
  CHECK(rig.us.Create({}, "?ack=replica").status == 422);
  CHECK(rig.us.Call({"POST", "/api/v1/cluster/verify"}).status == 422);
  CHECK(Remove(rig.us, "eu") == 422);
  const std::string code = rig.us.Shorten({{"alias", "menu"}});
  ShortenMany(rig.us, 500);
  ClickTimes(rig.us, code, 4);
  rig.us.Settle();
  ClickTimes(rig.us, code, 2);
  const std::string former_region = rig.us.Statistic("/region");

  rig.us.settings().clustered = true;
  rig.us.Restart();
  ClickTimes(rig.us, code, 1);  // It serves before the others exist.
  rig.Start();
  ClickTimes(rig.eu, code, 3);
  rig.CheckClicks(code, {{former_region, 6}, {"us", 1}, {"eu", 3}});
  rig.CheckAgreement();
  CHECK(rig.ap.Links().size() == 501);
  CHECK(rig.ap.Create({{"alias", "menu"}}).status == 409);

  rig.us.Stop();
  rig.us.settings().clustered = false;
  const Finished alone = rig.us.FailToStart();
  CHECK(alone.exit_code == 1);
  CHECK_THAT(alone.err, Contains("cluster"));
}

TEST_CASE("A region is added by a restart of each node in turn", "[cluster]") {
  ThreeRegions rig;
  rig.Start();
  const std::string code = rig.eu.Shorten({{"alias", "menu"}});
  ClickTimes(rig.eu, code, 2);
  ClusterNode& sa = rig.Add("sa", 7);
  RestartInTurn(rig);
  CHECK(rig.us.Create({{"alias", "meanwhile"}}).status == 201);
  rig.Start();
  CHECK(sa.Create({{"alias", "meanwhile"}}).status == 409);
  CHECK(sa.Create({{"alias", "new"}}).at("/region") == "sa");
  ClickTimes(sa, code, 1);
  rig.CheckClicks(code, {{"eu", 2}, {"sa", 1}});
  rig.CheckAgreement();

  // Two of four are no majority.
  rig.eu.Stop();
  rig.ap.Stop();
  CHECK(sa.Create({{"alias", "half"}}).status == 503);
}

TEST_CASE("A dead region is replaced by a new machine with its name and slot", "[cluster]") {
  ThreeRegions rig;
  rig.Start();
  const std::string code = rig.ap.Shorten();
  ClickTimes(rig.ap, code, 2);
  rig.Converge();
  rig.ap.Kill();
  rig.Unlist(rig.ap);
  ClusterNode& successor = rig.Add("ap", 2);
  std::erase_if(successor.settings().peers, [](const auto& peer) { return peer.name == "ap"; });
  RestartInTurn(rig);
  successor.Start();
  rig.AwaitHealthy();
  ClickTimes(successor, code, 1);
  CHECK(successor.Create({{"alias", "menu"}}).status == 201);
  rig.CheckClicks(code, {{"ap", 3}});
  rig.CheckAgreement();
}

TEST_CASE("A live region is removed, and joins again once it is wiped", "[cluster]") {
  ThreeRegions rig;
  rig.Start();
  CHECK(Remove(rig.us, "us") == 422);
  CHECK(Remove(rig.us, "mars") == 404);
  const std::string code = rig.ap.Create({}, "?ack=replica").at("/code");
  REQUIRE(rig.us.Run({"cluster", "remove", "ap"}).exit_code == 0);
  rig.AwaitState(rig.us, rig.ap, "removed");
  rig.AwaitState(rig.eu, rig.ap, "removed");
  const auto check_fenced = [&] {
    rig.Await("ap to know", [&] { return rig.ap.Report().at("/state") == "removed"; });
    CHECK(!rig.ap.Ready());
    const Reply refused = rig.ap.Create();
    CHECK(refused.status == 503);
    CHECK_THAT(refused.at("/detail"), Contains("removed"));
    CHECK(rig.ap.Delete(code).status == 503);
  };
  check_fenced();
  rig.ap.Restart();
  check_fenced();
  rig.ap.Stop();
  CHECK(rig.eu.Create({{"alias", "menu"}}).status == 201);
  CHECK(rig.eu.Show(code).at("/region") == "ap");
  rig.CheckAgreement();

  rig.ap.Wipe();
  rig.Start();
  CHECK(rig.ap.Create({{"alias", "menu"}}).status == 409);
  CHECK(rig.ap.Create({{"alias", "back"}}).status == 201);
  rig.CheckAgreement();
}

TEST_CASE("Removing a dead region keeps what either survivor had of it", "[cluster]") {
  ThreeRegions rig;
  rig.Start();
  rig.Set(rig.ap, rig.us, Wire::kCut);
  rig.Set(rig.eu, rig.us, Wire::kCut);
  const std::string code = rig.ap.Create({}, "?ack=replica").at("/code");
  rig.ap.Kill();
  rig.AwaitState(rig.us, rig.eu, "down");
  CHECK(Remove(rig.us, "ap") == 503);
  rig.Mend();
  rig.AwaitState(rig.us, rig.eu, "up");
  REQUIRE(Remove(rig.us, "ap") == 204);
  rig.AwaitState(rig.us, rig.ap, "removed");
  CHECK(rig.us.Destination(code) == kUrl);

  // Names of its slot wait for it no longer: one in 16 of these.
  for (int i = 100; i < 200; ++i) {
    REQUIRE(rig.us.Create({{"alias", StrFormat("Abcd%d", i)}}).status == 201);
  }
  rig.Unlist(rig.ap);
  RestartInTurn(rig);
  rig.CheckAgreement();
  CHECK(rig.eu.Create({{"alias", "menu"}}).status == 201);
  CHECK(rig.eu.Show(code).at("/region") == "unknown");  // No region has its slot now.
}

TEST_CASE("A lone survivor removes the others by force, and can be a single node", "[cluster]") {
  ThreeRegions rig;
  rig.Start();
  const std::string code = rig.us.Shorten();
  ClickTimes(rig.us, code, 2);
  rig.Converge();
  for (ClusterNode* node : {&rig.us, &rig.ap}) {
    node->Kill();
    rig.AwaitState(rig.eu, *node, "down");
  }
  const Finished unforced = rig.eu.Run({"cluster", "remove", "us"});
  CHECK(unforced.exit_code == 1);
  CHECK_THAT(unforced.err, Contains("majority") && Contains("force"));
  CHECK(rig.eu.Create({{"alias", "menu"}}).status == 503);

  for (const char* name : {"us", "ap"}) {
    REQUIRE(rig.eu.Run({"cluster", "remove", name, "--force"}).exit_code == 0);
  }
  CHECK(rig.eu.Create({{"alias", "menu"}}).status == 201);
  CHECK(rig.eu.Create({}, "?ack=replica").status == 422);

  rig.us.Start();
  rig.Await("us to know", [&] { return rig.us.Report().at("/state") == "removed"; });
  rig.us.Stop();

  rig.eu.settings().clustered = false;
  rig.eu.Restart();
  CHECK(rig.eu.Show(code).at("/clicks") == "2");
  CHECK(rig.eu.Create({{"alias", "menu"}}).status == 409);
  CHECK(rig.eu.Create({{"alias", "single"}}).status == 201);
}

TEST_CASE("The secret is rotated node by node, and the cluster stays whole", "[cluster]") {
  ThreeRegions rig;
  rig.Start();
  const std::string old_secret = testing::kClusterSecret;
  const std::string new_secret = "another secret, of at least 32 characters";
  int aliases = 0;
  for (const Words& secrets :
       {Words{old_secret, new_secret}, Words{new_secret, old_secret}, Words{new_secret}}) {
    for (ClusterNode* node : rig.running()) {
      node->settings().secrets = secrets;
      node->Restart();
      rig.AwaitHealthy();
      CHECK(node->Create({{"alias", StrFormat("step-%d", ++aliases)}}).status == 201);
    }
  }
  rig.CheckAgreement();

  rig.ap.settings().secrets = {old_secret};
  rig.ap.Restart();
  rig.Await("a refusal", [&] { return Contains("secret").match(rig.ap.About(rig.us, "error")); });
}

}  // namespace
}  // namespace terse::cluster
