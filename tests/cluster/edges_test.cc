// Edges: nodes that follow the log, serve redirects, and pass writes to a region.
#include <string>

#include <catch2/catch.hpp>

#include "support/cluster_rig.h"

namespace terse::cluster {
namespace {

using namespace std::chrono_literals;
using Catch::Contains;
using testing::ClickTimes;
using testing::ClusterNode;
using testing::HttpRequest;
using testing::kEdge;
using testing::Reply;
using testing::ShortenMany;
using testing::ThreeRegions;
using testing::Wire;

constexpr const char* kUrl = "https://example.com/";

struct WithEdge : ThreeRegions {
  ClusterNode& edge = Add("edge", kEdge);
};

TEST_CASE("An edge fills itself, redirects at once, and reports its clicks", "[cluster]") {
  WithEdge rig;
  for (ClusterNode* region : {&rig.us, &rig.eu, &rig.ap}) region->Start();
  rig.ShareKey();  // The regions do not wait for an edge.
  rig.AwaitHealthy();
  const std::string code = rig.us.Shorten();
  ClickTimes(rig.us, code, 2);
  rig.Start();
  CHECK(rig.edge.Report().at("/role") == "edge");
  CHECK(rig.edge.Report().at("/voting") == "false");

  rig.Delay(40ms);
  CHECK(rig.edge.Destination(rig.ap.Shorten()) == kUrl);
  CHECK(rig.edge.Destination("unknown") == "404");
  ClickTimes(rig.edge, code, 5);
  rig.Await("the edge's clicks", [&] { return rig.eu.Show(code).at("/clicks") == "7"; });
  rig.CheckClicks(code, {{"us", 2}, {"edge", 5}});
  rig.CheckAgreement();
}

TEST_CASE("A write through an edge can be read there as soon as it is answered", "[cluster]") {
  WithEdge rig;
  rig.Start();
  rig.Delay(30ms);
  const Reply created = rig.edge.Create({{"alias", "menu"}});
  REQUIRE(created.status == 201);
  CHECK(created.at("/region") != "edge");
  CHECK(rig.edge.Links().size() == 1);
  CHECK(rig.edge.Destination("menu") == kUrl);
  CHECK(rig.edge.Create({{"alias", "menu"}}).status == 409);
  CHECK_THAT(rig.edge.Create({{"titel", ""}}).at("/detail"), Contains("titel"));

  const auto edit_if_unchanged = [&] {
    const testing::Headers condition = {{"If-Match", created.header("ETag")}};
    return rig.edge.Call({"PATCH", "/api/v1/links/menu", R"({"url": "b.example"})", condition});
  };
  CHECK(edit_if_unchanged().status == 200);
  CHECK(rig.edge.Destination("menu") == "https://b.example");
  CHECK(edit_if_unchanged().status == 412);
  CHECK(rig.edge.Delete("menu").status == 204);
  CHECK(rig.edge.Destination("menu") == "404");

  const HttpRequest once = {
      "POST", "/api/v1/links?ack=replica", R"({"url": "c.example"})", {{"Idempotency-Key", "1"}}};
  CHECK(rig.edge.Call(once).at("/code") ==
        rig.edge.Call(once).json().at("code").as_string().c_str());
  CHECK(rig.edge.Destination(rig.edge.Create({}, "?ack=memory").at("/code")) == kUrl);
  ShortenMany(rig.edge, 1000);
  CHECK(rig.edge.Run({"link", "add", kUrl}).exit_code == 0);  // Through the socket, with no key.
  CHECK(rig.edge.Links().size() == 1003);

  const Reply key = rig.edge.Call({"POST", "/api/v1/keys", R"({"name": "r", "scopes": ["read"]})"});
  CHECK(rig.edge.CallAs(key.at("/key"), {"GET", "/api/v1/links"}).status == 200);
  CHECK(rig.edge.CallAs(key.at("/key"), once).status == 403);
  CHECK(rig.edge.Fetch(once).status == 401);
  rig.CheckAgreement();
}

TEST_CASE("An edge uses any region that it reaches, and with none still redirects", "[cluster]") {
  WithEdge rig;
  rig.Start();
  const std::string code = rig.edge.Shorten();
  for (const ClusterNode* region : {&rig.us, &rig.eu}) {
    rig.Set(rig.edge, *region, Wire::kCut);
    rig.AwaitState(rig.edge, *region, "down");
  }
  CHECK(rig.edge.Create().at("/region") == "ap");

  rig.Isolate(rig.edge);
  CHECK(rig.edge.Create().status == 503);
  CHECK(rig.edge.Delete(code).status == 503);
  CHECK(rig.edge.Visit("/readyz?write").status == 503);
  CHECK(rig.edge.Ready());
  CHECK(rig.edge.Show(code).status == 200);
  ClickTimes(rig.edge, code, 3);
  rig.edge.Restart();
  ClickTimes(rig.edge, code, 1);
  rig.Mend();
  rig.CheckClicks(code, {{"edge", 4}});
}

TEST_CASE("The only region, once wiped, fills from its edge", "[cluster]") {
  testing::ClusterRig rig;
  ClusterNode& region = rig.Add("us", 0);
  const ClusterNode& edge = rig.Add("edge", testing::kEdge);
  rig.Start();
  const std::string code = region.Shorten();
  ClickTimes(edge, code, 2);
  rig.Converge();
  region.Stop();
  region.Wipe();
  region.Start();
  rig.CheckClicks(code, {{"edge", 2}});
  CHECK(region.Create({{"alias", "menu"}}).status == 201);
}

TEST_CASE("An edge is neither a vote nor a replica", "[cluster]") {
  WithEdge rig;
  rig.Start();
  rig.eu.Stop();
  rig.ap.Stop();
  rig.AwaitState(rig.us, rig.eu, "down");
  rig.AwaitState(rig.us, rig.ap, "down");
  CHECK(rig.us.Create({{"alias", "menu"}}).status == 503);
  CHECK(rig.us.Create({}, "?ack=replica").status == 503);
}

}  // namespace
}  // namespace terse::cluster
