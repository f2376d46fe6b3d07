#include "simulation/aftermath.h"

#include <memory>
#include <optional>

#include <absl/strings/str_join.h>

#include "cluster/lanes.h"
#include "simulation/authors.h"
#include "terse/store/change_log.h"

namespace terse::simulation {
namespace {

constexpr Duration kPatience = 60s;

std::string FindUnanswered(const Node& node) {
  if (node.unanswered().empty()) return "";
  return StrFormat("%s has not answered %s", node.name(), node.unanswered().begin()->second);
}

}  // namespace

void Await(World& world, const char* promise, absl::FunctionRef<std::string()> obstacle) {
  for (const Duration deadline = world.now() + kPatience; !world.broken();) {
    const std::string found = obstacle();
    if (found.empty()) return;
    if (world.now() >= deadline) world.Break("%s: %s", promise, found);
    world.scheduler.RunFor(200ms);
  }
}

Aftermath::Aftermath(World& world, Fleet& fleet) : world_(world), fleet_(fleet) {
  for (Machine& machine : fleet) {
    if (!machine.condemned) nodes_.push_back(machine.node.get());
  }
}

void Aftermath::AwaitSettled() {
  Await(world_, "the cluster recovers", [this] {
    // Asking takes no time, but lets the nodes run, so it comes first.
    for (Node* node : nodes_) {
      if (std::string found = FindUnready(*node); !found.empty()) return found;
    }
    return FindUnsettled();
  });
}

std::string Aftermath::FindUnready(Node& node) {
  const auto report = std::make_shared<cluster::Report>();
  node.cluster()->Describe([report](cluster::Report given) { *report = std::move(given); });
  world_.scheduler.RunFor(0ms);
  if (report->phase != cluster::Phase::kReady) {
    return StrFormat("%s is in phase %d (%s)", node.name(), static_cast<int>(report->phase),
                     absl::StrJoin(report->warnings, "; "));
  }
  if (node.machine().is_region() && !report->voting) {
    return StrFormat("%s does not vote (%s)", node.name(), absl::StrJoin(report->warnings, "; "));
  }
  for (const cluster::PeerReport& peer : report->peers) {
    using enum cluster::PeerState;
    if (peer.state == (fleet_[peer.member.port].condemned ? kRemoved : kUp)) continue;
    return StrFormat("%s has %s in state %d (%s)", node.name(), peer.member.name,
                     static_cast<int>(peer.state), peer.error);
  }
  return "";
}

std::string Aftermath::FindUnsettled() {
  store::Frontier all;
  for (Node* node : nodes_) {
    Disk::View disk = node->machine().disk.Latest();
    all.Add(ReadFrontier(disk));
  }
  for (Node* node : nodes_) {
    if (std::string found = FindUnanswered(*node); !found.empty()) return found;
    const Disk& disk = node->machine().disk;
    Disk::View durable = disk.Durable();
    if (!node->store().health().ok() || disk.synced() < disk.written()) {
      return StrFormat("%s is still writing", node->name());
    }
    if (!ReadFrontier(durable).Covers(all)) return StrFormat("%s lacks entries", node->name());
    for (const cluster::Member& member : world_.scenario.members) {
      if (!member.slot || cluster::ListOpenLanes(durable, *member.slot).empty()) continue;
      return StrFormat("%s has an open claim of %s", node->name(), member.name);
    }
  }
  return "";
}

Node& Aftermath::AnyRegion() {
  for (;;) {
    Node& node = *world_.dice.Pick(nodes_);
    if (node.machine().is_region()) return node;
  }
}

void Aftermath::AwaitAnswers(Node& node) {
  Await(world_, "every call is answered", [&node] { return FindUnanswered(node); });
}

// A node may still be busy with a verification that a fault cut short.
void Aftermath::CheckVerifyAgrees() {
  Await(world_, "verify agrees", [this]() -> std::string {
    Node& node = AnyRegion();
    const auto result = std::make_shared<StatusOr<cluster::Verification>>();
    node.cluster()->Verify(node.Expect("Verify", [result](const auto& given) { *result = given; }));
    AwaitAnswers(node);
    if (!result->ok()) return result->status().ToString();
    for (const cluster::Checksum& sum : (*result)->nodes) {
      if (!sum.error.empty()) return sum.error;
    }
    if (!(*result)->agreed() || (*result)->nodes.size() != nodes_.size()) {
      world_.Break("verify agrees: at %s it does not, or leaves a node out", node.name());
    }
    return "";
  });
}

void Aftermath::CheckClaimable(const std::set<std::string>& aliases) {
  Node& node = AnyRegion();
  // The store does this each minute, and only then finds that a follower has moved again.
  node.queue().Blocking([&node] { return node.store().TrimLog(); }).IgnoreError();
  links::CreateRequest request;
  for (const std::string& alias : aliases) {
    node.links().Delete({alias, {}}, [](const Status& /*there_may_be_none*/) {});
    request.links.emplace_back(NewLinkNamed(alias, "again"));
  }
  if (aliases.empty()) return;
  auto done = [&world = world_](const StatusOr<links::Outcomes>& outcomes) {
    Status status = outcomes.status();
    for (const auto& outcome : outcomes.value_or(links::Outcomes()))
      status.Update(outcome.status());
    if (!status.ok()) world.Break("every name can be claimed again: %s", MessageOf(status));
  };
  node.links().Create(std::move(request), node.Expect("a create", done));
  AwaitAnswers(node);
}

}  // namespace terse::simulation
