#include "support/cluster_rig.h"

#include <algorithm>
#include <exception>
#include <filesystem>
#include <iostream>

#include <boost/json.hpp>
#include <catch2/catch.hpp>

#include "support/eventually.h"
#include "terse/base/text.h"

namespace terse::testing {

namespace json = boost::json;

ClusterRig::~ClusterRig() {
  for (ClusterNode& node : nodes_) {
    if (std::uncaught_exceptions() > 0)
      std::cerr << "Log of " << node.name() << ":\n" << node.Log();
    CHECK_NOTHROW(node.Stop());
  }
}

ClusterNode& ClusterRig::Add(const std::string& name, std::optional<int> slot) {
  ClusterNode& added = nodes_.emplace_back(ClusterNode::Settings{.name = name, .slot = slot});
  added.UseKey(admin_key_);
  for (ClusterNode& other : nodes_) {
    if (&other == &added) continue;
    Introduce(added, other);
    Introduce(other, added);
  }
  return added;
}

void ClusterRig::Introduce(ClusterNode& dialler, ClusterNode& target) {
  const TcpProxy& proxy =
      proxies_.try_emplace({&dialler, &target}, target.cluster_port()).first->second;
  dialler.settings().peers.push_back({target.name(), target.settings().slot, proxy.address()});
}

void ClusterRig::Unlist(const ClusterNode& node) {
  for (ClusterNode& other : nodes_) {
    if (&other == &node) continue;
    const uint16_t port = proxies_.at({&other, &node}).address().port;
    std::erase_if(other.settings().peers,
                  [&](const ClusterNode::Peer& peer) { return peer.address.port == port; });
  }
}

void ClusterRig::Start() {
  for (ClusterNode& node : nodes_) {
    if (!node.running()) node.Start();
  }
  if (admin_key_.empty()) ShareKey();
  AwaitHealthy();
}

void ClusterRig::ShareKey() {
  const std::string path = nodes_.front().data_dir() + "/admin.key";
  Await("admin.key", [&] { return std::filesystem::exists(path); });
  admin_key_ = Trim(ReadFile(path, 1024).value());
  for (ClusterNode& node : nodes_) node.UseKey(admin_key_);
}

std::vector<ClusterNode*> ClusterRig::running() {
  std::vector<ClusterNode*> running;
  for (ClusterNode& node : nodes_) {
    if (node.running()) running.push_back(&node);
  }
  return running;
}

void ClusterRig::Set(const ClusterNode& one, const ClusterNode& other, Wire wire) {
  proxies_.at({&one, &other}).Set(wire);
  proxies_.at({&other, &one}).Set(wire);
}

void ClusterRig::SetAll(const ClusterNode& node, Wire wire) {
  for (const ClusterNode& other : nodes_) {
    if (&other != &node) Set(node, other, wire);
  }
}

void ClusterRig::Isolate(const ClusterNode& node, Wire wire) {
  SetAll(node, wire);
  for (const ClusterNode* other : running()) {
    if (other == &node) continue;
    if (node.running()) AwaitState(node, *other, "down");
    AwaitState(*other, node, "down");
  }
}

void ClusterRig::Mend() {
  for (auto& [route, proxy] : proxies_) proxy.Set(Wire::kWhole);
}

void ClusterRig::Delay(Duration one_way) {
  for (auto& [route, proxy] : proxies_) proxy.Delay(one_way);
}

void ClusterRig::Await(const std::string& what, const std::function<bool()>& holds) {
  if (Eventually(std::cref(holds))) return;
  std::string message = "waited in vain for " + what;
  for (const ClusterNode* node : running()) {
    message += '\n';
    message += node->Run({"cluster", "status", "--json"}).out;
  }
  throw std::runtime_error(message);
}

void ClusterRig::AwaitState(const ClusterNode& observer, const ClusterNode& peer,
                            const std::string& state) {
  Await(StrFormat("%s to call %s %s", observer.name(), peer.name(), state),
        [&] { return observer.About(peer, "state") == state; });
}

void ClusterRig::AwaitEveryPair(const std::string& member, const std::string& value) {
  for (const ClusterNode* node : running()) {
    for (const ClusterNode* peer : running()) {
      if (peer == node) continue;
      Await(StrFormat("%s to report %s %s for %s", node->name(), member, value, peer->name()),
            [&] { return node->About(*peer, member) == value; });
    }
  }
}

void ClusterRig::AwaitHealthy() {
  AwaitEveryPair("state", "up");  // First, since a node that must fill is ready until it knows.
  for (ClusterNode* node : running()) {
    Await(node->name() + " to be ready", [&] { return node->Ready(); });
    if (node->settings().slot == kEdge) continue;
    Await(node->name() + " to vote", [&] { return node->Report().at("/voting") == "true"; });
    for (const ClusterNode* other : running()) {
      if (other == node) continue;
      Await(StrFormat("%s to know that %s votes", other->name(), node->name()),
            [&] { return other->About(*node, "voting") == "true"; });
    }
  }
}

void ClusterRig::Converge() {
  AwaitHealthy();
  for (const ClusterNode* node : running()) node->Settle();  // Its own clicks reach its log.
  AwaitEveryPair("lag_entries", "0");
  for (const ClusterNode* node : running()) node->Settle();
}

void ClusterRig::CheckAgreement() {
  Converge();
  const ClusterNode& first = *running().front();
  const json::array links = first.Links();
  for (const ClusterNode* node : running()) {
    INFO(node->name() << " against " << first.name());
    const json::array own = node->Links();
    REQUIRE(own.size() == links.size());
    const auto [link, expected] = std::ranges::mismatch(own, links);
    if (link != own.end()) CHECK(*link == *expected);
  }
  const Reply verdict = first.Call({"POST", "/api/v1/cluster/verify"});
  INFO(verdict.body);
  CHECK(verdict.at("/agreed") == "true");
}

void ClusterRig::CheckClicks(const std::string& code, const std::map<std::string, int>& by_region) {
  Converge();
  int total = 0;
  for (const auto& [region, clicks] : by_region) total += clicks;
  for (const ClusterNode* node : running()) {
    INFO("on " << node->name());
    const Reply statistics = node->Call({"GET", Site::LinkPath(code) + "/stats"});
    REQUIRE(statistics.status == 200);
    CHECK(statistics.json().at("regions") == json::value_from(by_region));
    CHECK(statistics.at("/clicks") == std::to_string(total));
    CHECK(node->Show(code).at("/clicks") == std::to_string(total));
  }
}

void ClickTimes(const Site& site, const std::string& code, int times) {
  for (int i = 0; i < times; ++i) REQUIRE(site.Click("/" + code).status == 302);
}

Words ShortenMany(const Site& site, int count) {
  Words codes;
  for (; count > 0; count -= 1000) {
    const json::array links(std::min(count, 1000), json::object{{"url", "https://example.com/"}});
    const Reply reply =
        site.Call({"POST", "/api/v1/batch/links", json::serialize(json::object{{"links", links}})});
    REQUIRE(reply.status == 200);
    const json::value body = reply.json();
    for (const json::value& result : body.at("results").as_array()) {
      codes.emplace_back(result.at("link").at("code").as_string());
    }
  }
  return codes;
}

}  // namespace terse::testing
