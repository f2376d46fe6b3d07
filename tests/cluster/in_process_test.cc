// Clusters inside this process, where a test can set a node's clock and TSan sees every thread.
#include <atomic>
#include <string>
#include <thread>
#include <vector>

#include <catch2/catch.hpp>

#include "support/cluster_rig.h"
#include "support/eventually.h"
#include "support/in_parallel.h"

namespace terse::cluster {
namespace {

using namespace std::chrono_literals;
using Catch::Contains;
using testing::ClusterNode;
using testing::Eventually;
using testing::InParallel;
using testing::kEdge;
using testing::Reply;
using testing::ShortenMany;
using testing::ThreeRegions;
using testing::Wire;

class OffsetClock final : public Clock {
 public:
  Time Now() const override { return system_.Now() + offset_.load(); }
  Duration Elapsed() const override { return system_.Elapsed(); }
  void Set(Duration offset) { offset_ = offset; }

 private:
  SystemClock system_;
  std::atomic<Duration> offset_ = Duration::zero();
};

// A little of everything, whatever the answers.
void KeepBusy(const std::stop_token& stop, const ClusterNode& node, std::atomic<int>& rounds) {
  for (int i = 0; !stop.stop_requested(); ++i) {
    const std::string alias = StrFormat("name-%d", i);
    const Reply created = node.Create({}, i % 2 == 0 ? "?ack=replica" : "");
    node.Create({{"alias", alias}});
    node.Click("/" + alias);
    node.Visit("/unknown");
    node.Edit(alias, {{"title", node.name()}});
    node.Delete(created.at("/code"));
    node.Report();
    if (created.status == 201) {
      ++rounds;
    } else {
      Eventually([&] { return stop.stop_requested() || node.Ready(); });
    }
  }
}

TEST_CASE("A clock far ahead is reported, and moves no other", "[cluster][concurrent]") {
  const SystemClock right;
  OffsetClock wrong;
  ThreeRegions rig;
  rig.us.StartHere(right);
  rig.eu.StartHere(right);
  rig.ap.StartHere(wrong);
  rig.Start();
  const std::string code = rig.us.Shorten();

  wrong.Set(24h * 365);
  rig.Await("a report", [&] { return Contains("clock").match(rig.us.About(rig.ap, "error")); });
  CHECK(std::stod(rig.us.About(rig.ap, "clock_ahead_seconds")) ==
        Approx(365 * 86'400).epsilon(0).margin(60));
  CHECK(rig.us.About(rig.eu, "error") == "null");
  const std::string from_the_future = rig.ap.Shorten();
  REQUIRE(rig.ap.Edit(code, {{"title", "From the future"}}).status == 200);
  rig.Converge();
  CHECK(rig.us.Destination(from_the_future) == "https://example.com/");

  const auto check_present = [&](const ClusterNode& node) {
    CHECK(ParseTime(node.Create().at("/created_at")).value() < right.Now() + 1min);
  };
  check_present(rig.us);
  // Its edit does not stand for a year, and undoing it does not spread its time.
  REQUIRE(rig.us.Edit(code, {{"title", "From today"}}).status == 200);
  rig.CheckAgreement();
  CHECK(rig.ap.Show(code).at("/title") == "From today");
  check_present(rig.us);
  rig.eu.Stop();
  rig.eu.StartHere(right);
  check_present(rig.eu);

  wrong.Set(0s);
  rig.Await("the report to end", [&] { return rig.us.About(rig.ap, "error") == "null"; });
}

TEST_CASE("Nodes fill, claim, forward and stop under load", "[cluster][concurrent]") {
  const SystemClock clock;
  ThreeRegions rig;
  ClusterNode& edge = rig.Add("edge", kEdge);
  const std::vector<ClusterNode*> nodes = {&rig.us, &rig.eu, &rig.ap, &edge};
  for (ClusterNode* node : nodes) node->StartHere(clock);
  rig.Start();
  ShortenMany(rig.us, 500);

  std::atomic<int> rounds = 0;
  const auto await_work = [&] {
    rig.Await("work", [&, target = rounds + 10] { return rounds >= target; });
  };
  const auto start_clients = [&] {
    std::vector<std::jthread> clients;
    clients.reserve(nodes.size());
    for (ClusterNode* node : nodes)
      clients.emplace_back(KeepBusy, std::cref(*node), std::ref(rounds));
    return clients;
  };
  std::vector<std::jthread> clients = start_clients();
  for (ClusterNode* node : {&rig.eu, &edge}) {
    await_work();
    node->Stop();
    node->Wipe();
    node->StartHere(clock);
    rig.AwaitHealthy();
  }
  CHECK(rig.ap.Call({"POST", "/api/v1/cluster/verify"}).at("/agreed") == "true");
  clients.clear();
  rig.CheckAgreement();

  // They stop with claims, catch-up rounds and forwarded writes that will never be answered.
  clients = start_clients();
  await_work();
  rig.SetAll(rig.us, Wire::kBlackHole);
  rig.SetAll(edge, Wire::kBlackHole);
  InParallel(4, [&](int i) {
    nodes[i]->Stop();
    return i;
  });
}

}  // namespace
}  // namespace terse::cluster
