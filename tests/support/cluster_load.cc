#include "support/cluster_load.h"

#include <algorithm>
#include <array>
#include <functional>
#include <limits>

#include <boost/json/serialize.hpp>

namespace terse::testing {
namespace {

constexpr uint64_t kOngoing = std::numeric_limits<uint64_t>::max();
constexpr int kWritersPerNode = 3;
constexpr std::array kAcks = {"disk", "replica", "memory"};

// Leaves the servers their share of the machine.
void Pace() { std::this_thread::sleep_for(std::chrono::milliseconds(10)); }

}  // namespace

ClusterLoad::ClusterLoad(const std::vector<ClusterNode*>& nodes, Words lasting, uint32_t seed)
    : lasting_(std::move(lasting)) {
  for (const ClusterNode* node : nodes) targets_.push_back({.node = node});
  for (const Target& target : targets_) {
    clients_.emplace_back(std::bind_front(&ClusterLoad::Visit, this), std::cref(target));
    for (int i = 0; i < kWritersPerNode; ++i) {
      clients_.emplace_back(std::bind_front(&ClusterLoad::Write, this), std::cref(target), ++seed);
    }
  }
}

void ClusterLoad::Losing(const ClusterNode& node, Loss loss) {
  const std::scoped_lock lock(mutex_);
  TargetOf(node).memory_lost = kOngoing;
  if (loss == Loss::kDisk) TargetOf(node).disk_lost = kOngoing;
}

void ClusterLoad::Regained(const ClusterNode& node) {
  const std::scoped_lock lock(mutex_);
  Target& target = TargetOf(node);
  target.memory_lost = ++now_;
  target.disk_lost = std::min(target.disk_lost, target.memory_lost);
}

std::vector<LinkHistory> ClusterLoad::Histories() const {
  std::vector<LinkHistory> histories;
  histories.reserve(links_.size());
  for (const Link& link : links_) {
    histories.push_back({link.title, link.code, Judge(link.create), Judge(link.edit),
                         Judge(link.erase), Judge(link.click)});
  }
  return histories;
}

void ClusterLoad::Write(const std::stop_token& stop, const Target& target, uint32_t seed) {
  for (std::mt19937 random(seed); !stop.stop_requested(); Pace()) {
    const auto choice = random() % 10;
    if (choice < 2) {
      // All nodes want the same few names at about the same time.
      Create(target, StrFormat("name-%d", (writes_ / 20) + (random() % 3)), kAcks.at(random() % 2));
    } else if (choice < 5) {
      Create(target, "", kAcks.at(random() % 3));
    } else {
      FollowUp(target, random);
    }
  }
}

void ClusterLoad::Create(const Target& target, const std::string& alias, const std::string& ack) {
  std::unique_lock lock(mutex_);
  Link& link = links_.emplace_back(Link{StrFormat("link %d", links_.size()), alias});
  lock.unlock();
  boost::json::object fields = {{"url", "https://example.com/"}, {"title", link.title}};
  if (!alias.empty()) fields["alias"] = alias;
  const Reply reply =
      Send(target, ack, {"POST", "/api/v1/links", boost::json::serialize(fields)}, link.create);
  if (reply.status / 100 != 2 || !alias.empty()) return;
  link.code = reply.at("/code");
  lock.lock();
  fresh_.push_back(&link);
}

void ClusterLoad::FollowUp(const Target& target, std::mt19937& random) {
  std::unique_lock lock(mutex_);
  if (fresh_.empty()) return;
  Link& link = *fresh_.front();
  fresh_.pop_front();
  lock.unlock();
  link.click = {&target, "memory", ++now_};
  link.click.status = target.node->Click("/" + link.code).status;

  const std::string path = Site::LinkPath(link.code);
  const std::string ack = kAcks.at(random() % 2);
  if (random() % 3 != 0) {
    Send(target, ack, {"PATCH", path, R"({"description": "edited"})"}, link.edit);
  } else if (Send(target, ack, {"DELETE", path}, link.erase).status == 204) {
    const int status = target.node->Visit("/" + link.code).status;
    if (status == 302) ReportVisit(target, link.code, status, link.erase.began);
  }
}

void ClusterLoad::Visit(const std::stop_token& stop, const Target& target) {
  for (size_t i = 0; !stop.stop_requested(); ++i, Pace()) {
    const std::string& code = lasting_[i % lasting_.size()];
    const Moment began = ++now_;
    const int status = target.node->Visit("/" + code).status;
    if (status != 302) ReportVisit(target, code, status, began);
  }
}

void ClusterLoad::ReportVisit(const Target& target, const std::string& code, int status,
                              Moment since) {
  const std::scoped_lock lock(mutex_);
  if (target.memory_lost > since) return;
  failed_visits_.push_back(StrFormat("%s got %d from %s", code, status, target.node->name()));
}

Reply ClusterLoad::Send(const Target& target, const std::string& ack, HttpRequest request,
                        Attempt& attempt) {
  attempt = {&target, ack, ++now_};
  request.target += "?ack=" + ack;
  Reply reply = target.node->Call(std::move(request));
  attempt.status = reply.status;
  if (reply.status / 100 == 2) ++writes_;
  return reply;
}

Promise ClusterLoad::Judge(const Attempt& attempt) const {
  if (attempt.target == nullptr || attempt.status / 100 == 4) return Promise::kNone;
  if (attempt.status == 0 || attempt.status == 503) return Promise::kPossible;
  const auto lost_it = [&](const Target& target) {
    return (attempt.ack == "memory" && target.memory_lost > attempt.began) ||
           (attempt.ack == "disk" && target.disk_lost > attempt.began);
  };
  // A write through an edge was made by any of the regions.
  const bool forwarded = attempt.status != 302 && !attempt.target->node->settings().slot;
  const bool excused =
      forwarded ? std::ranges::any_of(targets_, lost_it) : lost_it(*attempt.target);
  return excused ? Promise::kPossible : Promise::kBinding;
}

ClusterLoad::Target& ClusterLoad::TargetOf(const ClusterNode& node) {
  return *std::ranges::find(targets_, &node, &Target::node);
}

}  // namespace terse::testing
