// Clients that keep a cluster busy while a test breaks it, and remember what they were told.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "support/client_history.h"
#include "support/cluster_node.h"

namespace terse::testing {

// Each node has writers and a visitor of its own, so one that hangs holds up no other's.
class ClusterLoad {
 public:
  enum class Loss : uint8_t { kMemory, kDisk };

  // Every node must have the links with the codes `lasting`, which are only visited.
  ClusterLoad(const std::vector<ClusterNode*>& nodes, Words lasting, uint32_t seed);

  // Before and after a node is killed. In between, it need not serve.
  void Losing(const ClusterNode& node, Loss loss);
  void Regained(const ClusterNode& node);
  int writes() const { return writes_; }

  // The rest is for after this.
  void Stop() { clients_.clear(); }
  std::vector<LinkHistory> Histories() const;
  // Visits that went wrong on a node that should have been serving.
  const Words& failed_visits() const { return failed_visits_; }

 private:
  using Moment = uint64_t;  // Orders requests and faults.

  struct Target {
    const ClusterNode* node = nullptr;
    Moment memory_lost = 0;  // Each is when the latest such loss ended; the maximum during it.
    Moment disk_lost = 0;
  };
  struct Attempt {
    const Target* target = nullptr;  // Null if there was none.
    std::string ack;
    Moment began = 0;
    int status = 0;
  };
  struct Link {
    std::string title;
    std::string code;
    Attempt create = {};
    Attempt edit = {};
    Attempt erase = {};
    Attempt click = {};
  };

  void Write(const std::stop_token& stop, const Target& target, uint32_t seed);
  void Create(const Target& target, const std::string& alias, const std::string& ack);
  void FollowUp(const Target& target, std::mt19937& random);
  void Visit(const std::stop_token& stop, const Target& target);
  // Unless the node has been killed after `since`.
  void ReportVisit(const Target& target, const std::string& code, int status, Moment since);
  Reply Send(const Target& target, const std::string& ack, HttpRequest request, Attempt& attempt);
  Promise Judge(const Attempt& attempt) const;
  Target& TargetOf(const ClusterNode& node);

  const Words lasting_;
  std::atomic<Moment> now_ = 1;
  std::atomic<int> writes_ = 0;

  std::mutex mutex_;
  std::vector<Target> targets_;
  std::deque<Link> links_;   // Only one client at a time has any one.
  std::deque<Link*> fresh_;  // Created, and waiting for a client of any node.
  Words failed_visits_;

  std::vector<std::jthread> clients_;
};

}  // namespace terse::testing
