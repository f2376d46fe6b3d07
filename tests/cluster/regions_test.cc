// Three regions as one service: founding it, and what each region shows of the others' work.
#include <filesystem>
#include <string>

#include <boost/json.hpp>
#include <catch2/catch.hpp>

#include "support/cluster_rig.h"
#include "support/eventually.h"

namespace terse::cluster {
namespace {

using namespace std::chrono_literals;
namespace json = boost::json;
using Catch::Contains;
using testing::ClickTimes;
using testing::ClusterNode;
using testing::Eventually;
using testing::HttpRequest;
using testing::JsonAt;
using testing::Reply;
using testing::ThreeRegions;
using testing::Wire;

constexpr const char* kUrl = "https://example.com/";

Reply CreateOnce(const ClusterNode& node, const std::string& key, const std::string& body) {
  return node.Call({"POST", "/api/v1/links", body, {{"Idempotency-Key", key}}});
}

TEST_CASE("Slot 0 founds the cluster once every region has answered", "[cluster]") {
  ThreeRegions rig;
  rig.us.Start();
  rig.eu.Start();
  const auto status = [&] { return rig.us.Run({"cluster", "status", "--json"}).out; };
  rig.Await("eu", [&] {
    const std::string state = JsonAt(status(), "/peers/0/state");
    return state == "up" || state == "filling";
  });
  CHECK(JsonAt(status(), "/state") == "empty");
  CHECK_THAT(JsonAt(status(), "/warnings"), Contains("waiting for ap"));
  for (const ClusterNode* node : rig.running()) {
    CHECK(node->Visit("/healthz").status == 200);
    CHECK(node->Visit("/readyz").status == 503);
    CHECK(node->Visit("/anything").status == 503);
    CHECK(node->Run({"link", "add", kUrl}).exit_code == 1);
    CHECK(!std::filesystem::exists(node->data_dir() + "/admin.key"));
  }

  rig.Start();
  for (const ClusterNode* node : rig.running()) {
    CHECK(std::filesystem::exists(node->data_dir() + "/admin.key") == (node == &rig.us));
    CHECK(node->Create().at("/region") == node->name());
  }
  rig.CheckAgreement();
}

TEST_CASE("Links, keys and clicks reach every region", "[cluster]") {
  ThreeRegions rig;
  rig.Start();
  const std::string code = rig.eu.Shorten({{"title", "Menu"}, {"tags", json::array{"food"}}});
  const std::string gone = rig.ap.Shorten();
  REQUIRE(rig.us.Edit(code, {{"url", "https://example.com/new"}}).status == 200);
  REQUIRE(rig.us.Delete(gone).status == 204);
  const Reply revoked = rig.ap.Call({"POST", "/api/v1/keys", R"({"name": "old"})"});
  REQUIRE(rig.eu.CallAs(revoked.at("/key"), {"GET", "/api/v1/links"}).status == 200);
  REQUIRE(rig.us.Call({"DELETE", "/api/v1/keys/" + revoked.at("/id")}).status == 204);
  ClickTimes(rig.us, code, 3);
  ClickTimes(rig.eu, code, 5);
  ClickTimes(rig.ap, code, 7);

  rig.Await("clicks to arrive unasked", [&] { return rig.us.Show(code).at("/clicks") == "15"; });
  rig.CheckClicks(code, {{"us", 3}, {"eu", 5}, {"ap", 7}});
  rig.CheckAgreement();
  for (const ClusterNode* node : rig.running()) {
    INFO("on " << node->name());
    CHECK(node->Destination(code) == "https://example.com/new");
    CHECK(node->Destination(gone) == "404");
    CHECK(node->Show(code).at("/region") == "eu");
    CHECK(node->Statistic("/links") == "1");
    CHECK(node->Call({"GET", "/api/v1/links?tag=food"}).at("/items/0/title") == "Menu");
    CHECK(node->CallAs(revoked.at("/key"), {"GET", "/api/v1/links"}).status == 401);
    const Reply all = node->Call({"GET", "/api/v1/stats"});
    CHECK(all.at("/regions") == R"({"ap":7,"eu":5,"us":3})");
    CHECK(all.at("/visitors") == "1");  // One person, seen by three regions.
  }
}

TEST_CASE("What one region has answered is never unknown in another", "[cluster]") {
  ThreeRegions rig;
  rig.Start();
  rig.Delay(40ms);
  CHECK(rig.eu.Destination(rig.us.Shorten()) == kUrl);
  CHECK(rig.ap.Show(rig.us.Shorten()).status == 200);
  CHECK(rig.us.Call({"GET", ClusterNode::LinkPath(rig.eu.Shorten()) + "/stats"}).status == 200);
  CHECK(rig.us.Call({"GET", ClusterNode::LinkPath(rig.eu.Shorten()) + "/clicks"}).status == 200);
  CHECK(rig.us.Edit(rig.ap.Shorten(), {{"title", "Edited"}}).status == 200);
  CHECK(rig.eu.Delete(rig.ap.Shorten()).status == 204);

  const auto issue = [&] { return rig.us.Call({"POST", "/api/v1/keys", R"({"name": "new"})"}); };
  CHECK(rig.eu.CallAs(issue().at("/key"), {"GET", "/api/v1/links"}).status == 200);
  CHECK(rig.eu.Call({"DELETE", "/api/v1/keys/" + issue().at("/id")}).status == 204);

  // Neither a miss nor a tombstone that a region has seen hides the next link of that name.
  CHECK(rig.eu.Destination("menu") == "404");
  rig.us.Shorten({{"alias", "menu"}});
  CHECK(rig.eu.Destination("MENU") == kUrl);
  REQUIRE(rig.eu.Delete("menu").status == 204);
  CHECK(rig.eu.Destination("menu") == "404");
  rig.Converge();
  rig.ap.Shorten({{"alias", "menu"}, {"url", "https://example.com/second"}});
  CHECK(rig.eu.Destination("menu") == "https://example.com/second");
}

TEST_CASE("A miss gets 503 while a region may be silent, and 404 once it is down", "[cluster]") {
  ThreeRegions rig;
  rig.Start();
  const std::string known = rig.eu.Shorten();
  rig.Converge();
  rig.SetAll(rig.us, Wire::kBlackHole);
  const std::string stranded = rig.us.Shorten();
  const Reply miss = rig.eu.Visit("/" + stranded);
  // A slow machine may find the region down before the round's time is up.
  CHECK((miss.status == 503 || rig.eu.About(rig.us, "state") == "down"));
  CHECK(rig.eu.Destination(known) == kUrl);

  rig.AwaitState(rig.eu, rig.us, "down");
  rig.AwaitState(rig.ap, rig.us, "down");
  CHECK(rig.eu.Destination(stranded) == "404");
  rig.Mend();
  rig.AwaitHealthy();
  CHECK(rig.eu.Destination(stranded) == kUrl);
}

TEST_CASE("A region that is cut off creates codes, and the majority does all else", "[cluster]") {
  ThreeRegions rig;
  rig.Start();
  const std::string shared = rig.us.Shorten();
  rig.Converge();
  rig.Isolate(rig.us);

  const std::string alone = rig.us.Shorten();
  CHECK(rig.us.Ready());
  CHECK(rig.us.Destination(alone) == kUrl);
  const Reply alias = rig.us.Create({{"alias", "menu"}});
  CHECK(alias.status == 503);
  CHECK(!alias.header("Retry-After").empty());
  CHECK_THAT(alias.at("/detail"), Contains("majority"));
  CHECK(rig.us.Create({}, "?ack=replica").status == 503);
  ClickTimes(rig.us, shared, 4);

  CHECK(rig.eu.Create({{"alias", "menu"}, {"url", "https://example.com/eu"}}).status == 201);
  CHECK(rig.ap.Create({{"alias", "menu"}}).status == 409);
  CHECK(rig.ap.Create({}, "?ack=replica").status == 201);
  ClickTimes(rig.ap, shared, 2);

  rig.Mend();
  rig.CheckAgreement();
  rig.CheckClicks(shared, {{"us", 4}, {"ap", 2}});
  CHECK(rig.eu.Destination(alone) == kUrl);
  CHECK(rig.us.Destination("menu") == "https://example.com/eu");
}

TEST_CASE("Two regions that cannot reach each other are joined by the third", "[cluster]") {
  ThreeRegions rig;
  rig.Start();
  rig.Set(rig.us, rig.ap, Wire::kCut);
  rig.AwaitState(rig.us, rig.ap, "down");
  rig.AwaitState(rig.ap, rig.us, "down");
  REQUIRE(rig.us.Create({{"alias", "menu"}}, "?ack=replica").status == 201);
  CHECK(rig.ap.Destination("menu") == kUrl);
  CHECK(rig.ap.Create({{"alias", "menu"}}).status == 409);
  ClickTimes(rig.ap, "menu", 2);
  rig.Await("relayed clicks", [&] { return rig.us.Show("menu").at("/clicks") == "2"; });
  rig.Mend();
  rig.CheckClicks("menu", {{"ap", 2}});
}

TEST_CASE("A write with ack=replica outlives its region", "[cluster]") {
  ThreeRegions rig;
  const bool by_default = GENERATE(false, true);
  if (by_default) rig.us.settings().ack = "replica";
  const std::string query = by_default ? "" : "?ack=replica";
  rig.Start();
  const std::string edited = rig.us.Shorten();
  const std::string deleted = rig.us.Shorten();
  // Each is lost with the wire unless its answer waited.
  const auto answer_and_cut = [&](const HttpRequest& request) {
    rig.Delay(100ms);
    Reply reply = rig.us.Call(request);
    rig.Isolate(rig.us);
    rig.Delay(0ms);
    REQUIRE(reply.status / 100 == 2);
    return reply;
  };
  const auto reconnect = [&] {
    rig.Mend();
    rig.AwaitHealthy();
  };
  const Reply created =
      answer_and_cut({"POST", "/api/v1/links" + query, R"({"url": "a.example"})"});
  CHECK(rig.eu.Destination(created.at("/code")) == "https://a.example");
  if (by_default) return;

  reconnect();
  answer_and_cut({"PATCH", ClusterNode::LinkPath(edited) + query, R"({"title": "Kept"})"});
  rig.Await("the edit", [&] { return rig.eu.Show(edited).at("/title") == "Kept"; });
  reconnect();
  answer_and_cut({"DELETE", ClusterNode::LinkPath(deleted) + query});
  rig.Await("the delete", [&] { return rig.eu.Destination(deleted) == "404"; });
}

TEST_CASE("A retry in another region gets the link that has arrived there", "[cluster]") {
  ThreeRegions rig;
  rig.Start();
  const std::string body = GENERATE(R"({"url": "a.example"})", R"({"url": "a.b", "alias": "a"})");
  const Reply first = CreateOnce(rig.us, "order-1", body);
  REQUIRE(first.status == 201);
  REQUIRE(rig.eu.Show(first.at("/code")).status == 200);
  const Reply second = CreateOnce(rig.eu, "order-1", body);
  CHECK(second.status == 201);
  CHECK(second.body == first.body);
  CHECK(CreateOnce(rig.eu, "order-1", R"({"url": "b.example"})").status == 422);
  rig.CheckAgreement();
  CHECK(rig.ap.Links().size() == 1);
}

TEST_CASE("Concurrent edits merge by field, and a delete beats an edit", "[cluster]") {
  ThreeRegions rig;
  rig.Start();
  const std::string merged = rig.us.Shorten();
  const std::string deleted = rig.us.Shorten({{"alias", "gone"}});
  rig.Converge();
  rig.Isolate(rig.us);
  const Reply earlier = rig.us.Edit(merged, {{"title", "From us"}, {"url", "https://us.example"}});
  REQUIRE(earlier.status == 200);
  REQUIRE(rig.us.Edit(merged, {{"cache_seconds", 60}}).status == 200);
  REQUIRE(rig.us.Delete(deleted).status == 204);
  REQUIRE(rig.us.Destination(merged) == "https://us.example");
  const Time edited_at = SystemClock().Now();
  REQUIRE(Eventually([&] { return SystemClock().Now() > edited_at; }));
  REQUIRE(rig.eu.Edit(merged, {{"description", "From eu"}, {"url", "https://eu.example"}}).status ==
          200);
  // It changes nothing where it is made.
  REQUIRE(rig.eu.Edit(merged, {{"cache_seconds", nullptr}}).status == 200);
  REQUIRE(rig.eu.Edit(deleted, {{"url", "https://eu.example"}}).status == 200);
  ClickTimes(rig.eu, deleted, 3);

  rig.Mend();
  rig.CheckAgreement();
  for (const ClusterNode* node : rig.running()) {
    INFO("on " << node->name());
    CHECK(node->Show(merged).at("/title") == "From us");
    CHECK(node->Show(merged).at("/description") == "From eu");
    CHECK(node->Show(merged).at("/cache_seconds") == "null");
    CHECK(node->Destination(merged) == "https://eu.example");
    CHECK(node->Destination(deleted) == "404");
    CHECK(node->Call({"GET", "/api/v1/stats"}).at("/clicks") == "0");
  }
}

}  // namespace
}  // namespace terse::cluster
