// What `terse cluster status` and `terse cluster verify` tell an operator.
#include <map>
#include <string>
#include <thread>
#include <vector>

#include <catch2/catch.hpp>

#include "support/cluster_rig.h"
#include "terse/store/store.h"

namespace terse::cluster {
namespace {

using namespace std::chrono_literals;
using Catch::Contains;
using testing::ClusterNode;
using testing::Finished;
using testing::JsonAt;
using testing::ShortenMany;
using testing::ThreeRegions;
using testing::Words;

// Loses one link behind the log's back, as a bug or a bad disk might.
void LoseALink(const ClusterNode& stopped) {
  const SystemClock clock;
  SystemEntropy entropy;
  store::Options options;
  options.path = stopped.data_dir() + "/db";
  options.log_held = true;
  const auto store = store::Store::Open(options, clock, entropy).value();
  const Status erased = store->WriteAndWait([](store::Transaction& transaction) {
    const std::string links(1, static_cast<char>(store::Kind::kLink));
    std::string first;
    transaction.Scan(store::Table::kRecords, links, "",
                     [&](std::string_view key, std::string_view) {
                       first = key;
                       return false;
                     });
    transaction.Erase(store::Table::kRecords, links + first);
    return OkStatus();
  });
  REQUIRE(erased.ok());
}

TEST_CASE("The status shows each peer's state, round trip and lag", "[cluster]") {
  ThreeRegions rig;
  rig.Start();
  rig.Converge();
  const Finished healthy = rig.eu.Run({"cluster", "status"});
  CHECK(healthy.exit_code == 0);
  CHECK_THAT(healthy.out, Contains("us") && Contains("ap") && Contains("up") && !Contains("down"));
  const std::string report = rig.eu.Run({"cluster", "status", "--json"}).out;
  for (const auto& [pointer, value] : std::map<std::string, std::string>{
           {"/node", "eu"},
           {"/role", "region"},
           {"/slot", "1"},
           {"/state", "ready"},
           {"/warnings", "[]"},
           {"/peers/1/name", "ap"},
           {"/peers/1/slot", "2"},
           {"/peers/1/error", "null"},
           {"/conflicts/count", "0"},
       }) {
    CHECK(JsonAt(report, pointer) == value);
  }
  rig.Delay(50ms);
  rig.Await("the round trip",
            [&] { return std::stod(rig.eu.About(rig.us, "round_trip_seconds")) >= 0.09; });
  rig.Delay(0ms);

  rig.Isolate(rig.ap);
  for (int i = 0; i < 5; ++i) rig.eu.Shorten();
  CHECK(rig.eu.About(rig.ap, "lag_entries") == "5");
  CHECK(rig.eu.About(rig.ap, "error") != "null");
  rig.Await("lag", [&] { return std::stod(rig.eu.About(rig.ap, "lag_seconds")) > 0.2; });
  CHECK_THAT(rig.eu.Run({"cluster", "status"}).out, Contains("down"));
  CHECK_THAT(rig.eu.Call({"GET", "/metrics"}).body,
             Contains("\nterse_peer_up{peer=\"us\"} 1\n") &&
                 Contains("\nterse_peer_up{peer=\"ap\"} 0\n") &&
                 Contains("\nterse_peer_lag_entries{peer=\"ap\"} 5\n"));
  const Finished partial = rig.eu.Run({"cluster", "verify"});
  CHECK(partial.exit_code == 1);
  CHECK_THAT(partial.out + partial.err, Contains("ap"));

  rig.Mend();
  rig.Converge();
  CHECK(std::stod(rig.eu.About(rig.ap, "lag_seconds")) == 0);
  CHECK(rig.eu.About(rig.ap, "error") == "null");
}

TEST_CASE("Verify agrees under load, and finds a link that one node has lost", "[cluster]") {
  ThreeRegions rig;
  rig.Start();
  rig.Delay(10ms);
  const Words codes = ShortenMany(rig.us, 100);
  {
    std::vector<std::jthread> writers;
    for (const ClusterNode* node : rig.running()) {
      writers.emplace_back([node, &codes](const std::stop_token& stop) {
        for (size_t i = 0; !stop.stop_requested(); ++i) {
          node->Edit(codes[i % codes.size()], {{"title", node->Create().at("/code")}});
        }
      });
    }
    for (const ClusterNode* node : rig.running()) {
      const Finished busy = node->Run({"cluster", "verify"});
      INFO(busy.out << busy.err);
      CHECK(busy.exit_code == 0);
    }
  }
  rig.CheckAgreement();

  rig.ap.Stop();
  LoseALink(rig.ap);
  rig.Start();
  rig.Converge();
  CHECK(rig.us.Run({"cluster", "verify"}).exit_code == 1);
  const std::string verdict = rig.us.Run({"cluster", "verify", "--json"}).out;
  CHECK(JsonAt(verdict, "/agreed") == "false");
  CHECK(JsonAt(verdict, "/nodes/1/digest") == JsonAt(verdict, "/nodes/0/digest"));
  CHECK(JsonAt(verdict, "/nodes/2/digest") != JsonAt(verdict, "/nodes/0/digest"));
  CHECK(std::stoi(JsonAt(verdict, "/nodes/2/records")) + 1 ==
        std::stoi(JsonAt(verdict, "/nodes/0/records")));

  rig.ap.Stop();
  rig.ap.Wipe();
  rig.Start();
  rig.CheckAgreement();
}

}  // namespace
}  // namespace terse::cluster
