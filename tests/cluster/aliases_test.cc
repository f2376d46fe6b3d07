// An alias has one owner in the whole cluster.
#include <algorithm>
#include <future>
#include <string>
#include <vector>

#include <boost/json.hpp>
#include <catch2/catch.hpp>

#include "support/cluster_rig.h"
#include "support/in_parallel.h"

namespace terse::cluster {
namespace {

using namespace std::chrono_literals;
namespace json = boost::json;
using Catch::Contains;
using testing::ClusterNode;
using testing::InParallel;
using testing::Reply;
using testing::TempDir;
using testing::ThreeRegions;
using testing::Wire;
using testing::Words;

std::string UrlOf(int client) { return StrFormat("https://example.com/%d", client); }

// The result for each alias; an empty one asks for a generated code.
json::array CreateAll(const ClusterNode& node, const Words& aliases, const std::string& url) {
  json::array links;
  for (const std::string& alias : aliases) {
    json::object link = {{"url", url}};
    if (!alias.empty()) link["alias"] = alias;
    links.push_back(link);
  }
  const Reply reply =
      node.Call({"POST", "/api/v1/batch/links", json::serialize(json::object{{"links", links}})});
  if (reply.status != 200) throw std::runtime_error("the batch failed: " + reply.body);
  return reply.json().at("results").as_array();
}

std::vector<int> Statuses(const json::array& results) {
  std::vector<int> statuses;
  for (const json::value& result : results)
    statuses.push_back(result.at("status").to_number<int>());
  return statuses;
}

Words Numbered(const std::string& prefix, int count) {
  Words names;
  for (int i = 0; i < count; ++i) names.push_back(StrFormat("%s%04d", prefix, i));
  return names;
}

TEST_CASE("Of twenty creates of one alias in three regions, one succeeds", "[cluster]") {
  ThreeRegions rig;
  rig.Start();
  const std::vector<ClusterNode*> nodes = rig.running();
  for (const Duration delay : {0ms, 1ms, 10ms, 40ms}) {
    rig.Delay(delay);
    const std::string alias = StrFormat("race-%d", delay.count());
    const std::string shouted = StrFormat("RACE-%d", delay.count());
    const std::vector<int> statuses = InParallel(20, [&](int i) {
      return nodes[i % 3]
          ->Create({{"alias", i % 2 == 0 ? alias : shouted}, {"url", UrlOf(i)}})
          .status;
    });
    CAPTURE(alias, statuses);
    REQUIRE(std::ranges::count(statuses, 201) == 1);
    CHECK(std::ranges::count(statuses, 409) == 19);
    const int winner = static_cast<int>(std::ranges::find(statuses, 201) - statuses.begin());
    for (const ClusterNode* node : nodes) CHECK(node->Destination(alias) == UrlOf(winner));
  }
  rig.CheckAgreement();
  CHECK(rig.us.Links().size() == 4);
}

TEST_CASE("Each link of a batch has its own verdict", "[cluster]") {
  ThreeRegions rig;
  rig.Start();
  rig.Delay(10ms);
  rig.us.Shorten({{"alias", "taken"}});
  CHECK(Statuses(CreateAll(rig.eu, {"free", "taken", "", "FREE", "api"}, UrlOf(0))) ==
        std::vector{201, 409, 201, 409, 422});

  rig.Isolate(rig.eu);
  CHECK(Statuses(CreateAll(rig.eu, {"other", "", "free"}, UrlOf(0))) == std::vector{503, 201, 409});
}

TEST_CASE("Batches that want the same aliases share them out", "[cluster]") {
  ThreeRegions rig;
  rig.Start();
  rig.Delay(10ms);
  const std::vector<ClusterNode*> nodes = rig.running();
  const Words aliases = Numbered("shared-", 200);
  const auto statuses =
      InParallel(3, [&](int i) { return Statuses(CreateAll(*nodes[i], aliases, UrlOf(i))); });
  rig.CheckAgreement();
  for (size_t alias = 0; alias < aliases.size(); ++alias) {
    const std::vector verdicts = {statuses[0][alias], statuses[1][alias], statuses[2][alias]};
    REQUIRE_THAT(verdicts, Catch::UnorderedEquals(std::vector{201, 409, 409}));
    const int winner = static_cast<int>(std::ranges::find(verdicts, 201) - verdicts.begin());
    REQUIRE(rig.us.Destination(aliases[alias]) == UrlOf(winner));
  }
}

TEST_CASE("Only the aliases that an absent region could generate wait for it", "[cluster]") {
  ThreeRegions rig;
  rig.Start();
  rig.Isolate(rig.ap);
  // One in 16 of these is of its slot.
  const Words aliases = Numbered("Abc", 400);
  const std::vector<int> statuses = Statuses(CreateAll(rig.us, aliases, UrlOf(0)));
  const auto waiting = std::ranges::count(statuses, 503);
  CHECK(waiting > 0);
  CHECK(waiting < 80);
  CHECK(std::ranges::count(statuses, 201) == 400 - waiting);

  rig.Mend();
  rig.Converge();
  CHECK(std::ranges::count(Statuses(CreateAll(rig.eu, aliases, UrlOf(1))), 201) == waiting);
}

TEST_CASE("A name that a dead region was claiming is free once it is back or removed",
          "[cluster]") {
  ThreeRegions rig;
  rig.Start();
  const auto log_end = [&] { return rig.eu.Statistic("/log/last"); };
  rig.Converge();
  const std::string before = log_end();
  // The claim arrives, and the votes are still on their way when the wire goes.
  rig.Delay(1s);
  auto interrupted =
      std::async(std::launch::async, [&] { return rig.us.Create({{"alias", "a"}}); });
  rig.Await("the claim", [&] { return log_end() != before; });
  rig.SetAll(rig.us, Wire::kBlackHole);
  rig.us.Kill();
  REQUIRE(interrupted.get().status == 0);
  rig.Delay(0ms);
  rig.Isolate(rig.us);

  CHECK(rig.eu.Create({{"alias", "b"}}).status == 201);
  CHECK(rig.eu.Create({{"alias", "a"}}).status == 503);
  if (GENERATE(true, false)) {
    rig.Mend();
    rig.Start();
  } else {
    REQUIRE(rig.ap.Run({"cluster", "remove", "us"}).exit_code == 0);
    rig.AwaitState(rig.eu, rig.us, "removed");
  }
  CHECK(rig.eu.Create({{"alias", "a"}}).status == 201);
  rig.CheckAgreement();
}

TEST_CASE("Of two links with one name the later is renamed, and reported", "[cluster]") {
  ThreeRegions rig;
  // A copy of a single node's data is used on its own, and then brought into the cluster.
  const TempDir copies;
  rig.us.settings().clustered = false;
  rig.us.Start();
  rig.ShareKey();
  rig.us.Stop();
  rig.us.CopyDataTo(copies / "stray");
  {
    const testing::ServerProcess stray(copies / "stray");
    rig.us.settings().clustered = true;
    rig.Start();
    rig.eu.Shorten({{"alias", "menu"}, {"url", "https://earlier.example"}});
    rig.Converge();
    stray.Shorten({{"alias", "menu"}, {"url", "https://later.example"}});
  }
  rig.us.Stop();
  rig.us.RestoreFrom(copies / "stray");
  rig.Start();

  rig.CheckAgreement();
  for (const ClusterNode* node : rig.running()) {
    INFO("on " << node->name());
    const Reply report = node->Report();
    const std::string renamed = report.at("/conflicts/links/0/code");
    CHECK(report.at("/conflicts/count") == "1");
    CHECK_THAT(renamed, Catch::Matches("menu~[0-9a-f]+"));
    CHECK(node->Destination("menu") == "https://earlier.example");
    CHECK(node->Destination(renamed) == "https://later.example");
    CHECK_THAT(node->Run({"cluster", "status"}).out, Contains(renamed));
    CHECK_THAT(node->Call({"GET", "/metrics"}).body, Contains("\nterse_name_conflicts 1\n"));
  }
  REQUIRE(rig.ap.Delete(rig.ap.Report().at("/conflicts/links/0/code")).status == 204);
  rig.CheckAgreement();
  CHECK(rig.us.Report().at("/conflicts/count") == "0");
  CHECK(rig.us.Destination("menu") == "https://earlier.example");
}

}  // namespace
}  // namespace terse::cluster
