// Real processes under load, while they are killed, frozen, wiped, slowed and cut off. `--rng-seed`
// chooses the faults and the requests; how they interleave is up to the machine.
#include <algorithm>
#include <array>
#include <csignal>
#include <random>
#include <set>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <boost/json.hpp>
#include <catch2/catch.hpp>

#include "support/cluster_load.h"
#include "support/cluster_rig.h"

namespace terse::cluster {
namespace {

using namespace std::chrono_literals;
namespace json = boost::json;
using testing::ClusterNode;
using testing::ClusterRig;
using testing::kEdge;
using testing::ShortenMany;
using testing::ThreeRegions;
using testing::Wire;
using testing::Words;

using testing::BrokenPromises;
using testing::ClusterLoad;
using testing::FinalLink;
using testing::LinkHistory;
using testing::Promise;

enum class Fault : uint8_t { kKill, kFreeze, kCut, kBlackHole, kCutOneWire };

class Saboteur {
 public:
  Saboteur(ClusterRig& rig, ClusterLoad& load, uint32_t seed)
      : rig_(rig), load_(load), nodes_(rig.running()), random_(seed) {}

  // Each fault ends without a wait for the cluster to recover, so the next strikes during that.
  void Run() {
    using enum Fault;
    std::array faults = {kKill, kKill, kKill, kFreeze, kCut, kBlackHole, kCutOneWire};
    std::ranges::shuffle(faults, random_);
    for (size_t i = 0; i < faults.size(); ++i) {
      rig_.Delay(Duration(random_() % 30));
      std::ranges::shuffle(nodes_, random_);
      if (i == 3) Wipe(nodes_[0]->settings().slot == kEdge ? *nodes_[1] : *nodes_[0]);
      Inflict(faults.at(i), *nodes_[0], *nodes_[1]);
      Linger(0ms);
    }
    rig_.Delay(0ms);
  }

 private:
  void Inflict(Fault fault, ClusterNode& victim, const ClusterNode& other) {
    switch (fault) {
      case Fault::kKill:
        load_.Losing(victim, ClusterLoad::Loss::kMemory);
        victim.Kill();
        Linger(100ms);
        victim.Start();
        return load_.Regained(victim);
      case Fault::kFreeze:
        victim.process().Signal(SIGSTOP);
        std::this_thread::sleep_for(NextSilence());
        return victim.process().Signal(SIGCONT);
      case Fault::kBlackHole:
        rig_.SetAll(victim, Wire::kBlackHole);
        std::this_thread::sleep_for(NextSilence());
        return rig_.Mend();
      case Fault::kCut:
        rig_.SetAll(victim, Wire::kCut);
        break;
      case Fault::kCutOneWire:
        rig_.Set(victim, other, Wire::kCut);
        break;
    }
    Linger(300ms);
    rig_.Mend();
  }

  // The first is long enough for a node to be given up, and the next is not.
  Duration NextSilence() { return std::exchange(silence_, 0s) + Duration(200 + (random_() % 400)); }

  // With writes that only its disk has.
  void Wipe(ClusterNode& victim) {
    rig_.AwaitHealthy();
    rig_.SetAll(victim, Wire::kCut);
    Linger(600ms);
    load_.Losing(victim, ClusterLoad::Loss::kDisk);
    victim.Kill();
    victim.Wipe();
    rig_.Mend();
    rig_.Start();
    load_.Regained(victim);
  }

  // For at least that long, and until the cluster has taken more writes.
  void Linger(Duration time) {
    const int target = load_.writes() + 60;
    std::this_thread::sleep_for(time);
    rig_.Await("writes", [&] { return load_.writes() >= target; });
  }

  ClusterRig& rig_;
  ClusterLoad& load_;
  std::vector<ClusterNode*> nodes_;
  std::mt19937 random_;
  Duration silence_ = 3s;
};

// Those that the load has made.
std::vector<FinalLink> TitledLinks(const ClusterNode& node) {
  std::vector<FinalLink> links;
  for (const json::value& link : node.Links()) {
    const json::string* title = link.at("title").if_string();
    if (title == nullptr || title->empty()) continue;
    links.push_back({title->c_str(), link.at("code").as_string().c_str(),
                     link.at("description") == "edited", link.at("clicks").to_number<int>()});
  }
  return links;
}

TEST_CASE("The cluster keeps its promises through chaos", "[cluster][chaos]") {
  const uint32_t seed = Catch::rngSeed();
  CAPTURE(seed);
  ThreeRegions rig;
  rig.Add("edge", kEdge);
  rig.Start();
  const Words lasting = ShortenMany(rig.us, 200);
  rig.Converge();

  ClusterLoad load(rig.running(), lasting, seed);
  Saboteur(rig, load, seed).Run();
  load.Stop();

  rig.CheckAgreement();
  const std::vector<LinkHistory> histories = load.Histories();
  CHECK_THAT(BrokenPromises(histories, TitledLinks(rig.us)), Catch::Equals(Words()));
  CHECK_THAT(load.failed_visits(), Catch::Equals(Words()));
  CHECK(rig.us.Report().at("/conflicts/count") == "0");
  for (const auto promise : {&LinkHistory::created, &LinkHistory::edited, &LinkHistory::deleted,
                             &LinkHistory::clicked}) {
    CHECK(std::ranges::count(histories, Promise::kBinding, promise) > 0);
  }
  // No claim is left open.
  std::set<std::string> aliases;
  for (const LinkHistory& link : histories) {
    if (link.code.starts_with("name-")) aliases.insert(link.code);
  }
  for (const std::string& alias : aliases) REQUIRE(rig.eu.Create({{"alias", alias}}).status != 503);
}

TEST_CASE("The check of a history finds each kind of broken promise", "[cluster][chaos]") {
  using enum Promise;
  struct Row {
    std::vector<LinkHistory> histories;
    std::vector<FinalLink> links;
    std::string finding;
  };
  for (const Row& row : std::vector<Row>{
           {{{"t", "a", kBinding}}, {}, "t (a) is lost"},
           {{{"t", "a", kPossible, kBinding}}, {}, "t (a) is lost"},
           {{{"t", "a", kNone}}, {{"t", "a"}}, "t (a) was refused, and exists"},
           {{}, {{"t", "a"}}, "t (a) was never created"},
           {{{"t", "", kPossible}}, {{"t", "a"}, {"t", "b"}}, "t (b) was created twice"},
           {{{"t", "a", kBinding}, {"u", "a", kBinding}}, {{"t", "a"}}, "u (a) is lost"},
           {{{"t", "a", kPossible}}, {{"t", "a~1"}}, "t (a) has lost its name"},
           {{{"t", "a", kBinding, kBinding}}, {{"t", "a"}}, "t (a) is not as it was edited"},
           {{{"t", "a", kBinding, kNone, kBinding}},
            {{"t", "a"}},
            "t (a) was deleted, and is back"},
           {{{"t", "a", kBinding, kNone, kNone, kBinding}},
            {{"t", "a"}},
            "t (a) is not as it was clicked"},
           {{{"t", "a", kBinding, kNone, kNone, kPossible}},
            {{"t", "a", false, 2}},
            "t (a) has a click that counts twice"},
       }) {
    CHECK(BrokenPromises(row.histories, row.links) == Words{row.finding});
  }
}

}  // namespace
}  // namespace terse::cluster
