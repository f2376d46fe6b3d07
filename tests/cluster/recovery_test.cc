// Nodes that come back: restarted, wiped, restored from a copy, or after the log has moved on.
#include <filesystem>
#include <random>
#include <string>

#include <catch2/catch.hpp>

#include "support/cluster_rig.h"
#include "terse/base/text.h"

namespace terse::cluster {
namespace {

using namespace std::chrono_literals;
using Catch::Contains;
using testing::ClickTimes;
using testing::ClusterNode;
using testing::ClusterRig;
using testing::ShortenMany;
using testing::TempDir;
using testing::ThreeRegions;
using testing::Wire;
using testing::Words;

// The first moment at which /readyz says yes, it must have every link.
void CheckReadyOnlyWhenFull(ClusterRig& rig, const ClusterNode& node, size_t links) {
  rig.Await("readiness", [&] { return node.Ready(); });
  CHECK(node.Statistic("/links") == std::to_string(links));
}

// Drops all that the node's log may drop, and returns whether that was everything.
bool TrimLog(const ClusterNode& node) {
  node.Settle();
  return node.Statistic("/log/entries") == "0";
}

TEST_CASE("A restarted region votes at once, and catches up before it is ready", "[cluster]") {
  ThreeRegions rig;
  rig.Start();
  const std::string code = rig.us.Shorten();
  ClickTimes(rig.eu, code, 4);
  if (GENERATE(true, false)) {
    rig.eu.Stop();
  } else {
    rig.eu.Settle();
    rig.eu.Kill();
  }
  ShortenMany(rig.us, 500);
  rig.ap.Stop();
  rig.Delay(50ms);
  rig.eu.Start();
  CheckReadyOnlyWhenFull(rig, rig.eu, 501);
  CHECK(rig.eu.Create({{"alias", "menu"}}).status == 201);
  rig.Delay(0ms);
  rig.Start();
  rig.CheckClicks(code, {{"eu", 4}});
}

TEST_CASE("A wiped region fills itself while the others serve", "[cluster]") {
  ThreeRegions rig;
  rig.Start();
  // Slot 0 must not found a second cluster.
  ClusterNode& wiped = GENERATE(true, false) ? rig.us : rig.eu;
  const std::string code = wiped.Shorten({{"alias", "menu"}});
  const Words codes = ShortenMany(wiped, 2000);
  REQUIRE(wiped.Delete(codes.front()).status == 204);
  ClickTimes(wiped, code, 5);
  ClickTimes(rig.ap, code, 3);
  rig.Converge();

  wiped.Kill();
  wiped.Wipe();
  rig.SetAll(wiped, Wire::kCut);
  wiped.Start();
  CHECK(!wiped.Ready());
  CHECK(wiped.Destination(code) == "503");
  CHECK(wiped.Create().status == 503);
  ClickTimes(rig.ap, code, 3);
  rig.Delay(20ms);
  rig.Mend();
  int clicks_meanwhile = 0;
  rig.Await("the snapshot", [&] {
    ClickTimes(rig.ap, code, 1);
    ++clicks_meanwhile;
    REQUIRE(wiped.Destination(codes.back()) != "404");
    return wiped.Ready();
  });
  CheckReadyOnlyWhenFull(rig, wiped, 2000);

  rig.Delay(0ms);
  ClickTimes(wiped, code, 2);
  rig.CheckClicks(code, {{wiped.name(), 7}, {"ap", 6 + clicks_meanwhile}});
  rig.CheckAgreement();
  CHECK(wiped.Destination(codes.front()) == "404");
  CHECK(wiped.Create({{"alias", "menu"}}).status == 409);
  CHECK(!std::filesystem::exists(wiped.data_dir() + "/admin.key"));
}

TEST_CASE("A restored region gets its lost writes back, and votes once all have answered",
          "[cluster]") {
  ThreeRegions rig;
  rig.Start();
  const std::string code = rig.eu.Shorten();
  const std::string deleted = rig.eu.Shorten();
  ClickTimes(rig.eu, code, 2);
  const TempDir copies;
  rig.eu.Stop();
  rig.eu.CopyDataTo(copies / "old");
  rig.Start();
  rig.eu.Shorten({{"alias", "later"}});
  ShortenMany(rig.eu, 300);
  REQUIRE(rig.eu.Delete(deleted).status == 204);
  ClickTimes(rig.eu, code, 3);
  ClickTimes(rig.us, code, 4);
  rig.Converge();

  rig.eu.Stop();
  rig.ap.Stop();
  rig.eu.RestoreFrom(copies / "old");
  rig.Delay(50ms);
  rig.eu.Start();
  CheckReadyOnlyWhenFull(rig, rig.eu, 302);
  rig.Delay(0ms);
  CHECK(rig.eu.Destination(deleted) == "404");
  ClickTimes(rig.eu, code, 1);
  // It may have voted for something that only the absent region knows, and a restart changes
  // nothing.
  rig.eu.Restart();
  rig.AwaitState(rig.eu, rig.us, "up");
  CHECK(rig.eu.Report().at("/voting") == "false");
  CHECK_THAT(rig.eu.Report().at("/warnings"), Contains("waiting for ap"));
  CHECK(rig.us.Create({{"alias", "new"}}).status == 503);
  CHECK(rig.eu.Create({{"alias", "new"}}).status == 503);

  rig.Start();
  CHECK(rig.eu.Create({{"alias", "new"}}).status == 201);
  rig.CheckClicks(code, {{"eu", 6}, {"us", 4}});
  rig.CheckAgreement();
}

TEST_CASE("A region that the log has left behind loses nothing, and brings its own", "[cluster]") {
  ThreeRegions rig;
  for (ClusterNode* node : {&rig.us, &rig.eu, &rig.ap}) node->settings().log_retention = "0s";
  rig.Start();
  const std::string code = rig.us.Shorten();
  const std::string deleted = rig.us.Shorten();
  const std::string edited = rig.us.Shorten();
  ClickTimes(rig.ap, code, 2);
  rig.Converge();
  rig.Isolate(rig.ap);

  const std::string own = rig.ap.Shorten();
  REQUIRE(rig.ap.Edit(edited, {{"title", "From ap"}}).status == 200);
  ClickTimes(rig.ap, code, 3);
  ClickTimes(rig.ap, own, 1);
  REQUIRE(rig.ap.Destination(deleted) == "https://example.com/");
  CHECK(!TrimLog(rig.ap));  // No majority has these.
  ShortenMany(rig.us, 1000);
  REQUIRE(rig.us.Delete(deleted).status == 204);
  ClickTimes(rig.us, code, 7);
  rig.Await("trimmed logs", [&] { return TrimLog(rig.us) && TrimLog(rig.eu); });

  const bool restarts = GENERATE(true, false);
  if (restarts) rig.ap.Stop();
  rig.Mend();
  if (restarts) {
    rig.ap.Start();
    CheckReadyOnlyWhenFull(rig, rig.ap, 1003);
  }
  rig.CheckClicks(code, {{"ap", 5}, {"us", 7}});
  rig.CheckClicks(own, {{"ap", 1}});
  rig.CheckAgreement();
  CHECK(rig.ap.Destination(deleted) == "404");
  CHECK(rig.eu.Show(edited).at("/title") == "From ap");
  CHECK(rig.eu.Links().size() == 1003);
}

TEST_CASE("Dead peers cannot make the log outgrow its limit", "[cluster]") {
  ThreeRegions rig;
  rig.us.settings().log_retention = "0s";
  rig.us.settings().log_limit = "1MiB";
  rig.Start();
  rig.Converge();
  rig.Isolate(rig.us);
  const std::string other = rig.eu.Shorten();
  std::mt19937_64 noise(1);  // Defeats compression.
  constexpr int kLinks = 150;
  for (int i = 0; i < kLinks; ++i) {
    std::string url = "https://example.com/";
    while (url.size() < 30'000) url += StrFormat("%x", noise());
    rig.us.Shorten({{"url", url}});
  }
  rig.Await("a shorter log", [&] {
    rig.us.Settle();
    return std::stoi(rig.us.Statistic("/log/entries")) < kLinks / 2;
  });
  CHECK(!TrimLog(rig.us));

  rig.Mend();
  rig.CheckAgreement();
  CHECK(rig.ap.Links().size() == kLinks + 1);
  CHECK(rig.us.Show(other).status == 200);
}

}  // namespace
}  // namespace terse::cluster
