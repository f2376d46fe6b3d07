// One run of the product on a machine, wired as node::Node wires it, less HTTP.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "clicks/segment.h"
#include "links/code_generator.h"
#include "simulation/click_counter.h"
#include "simulation/machine.h"
#include "terse/cluster/cluster.h"
#include "terse/links/hot_map.h"
#include "terse/links/link_service.h"

namespace terse::simulation {

class Node {
 public:
  using Serve = std::function<void(Node& node, std::string request, cluster::Done<std::string>)>;

  Node(World& world, Wires& wires, Machine& machine, const Serve& serve);
  // A clean stop, unless database().Fail() came first, which makes it a crash.
  ~Node();

  Machine& machine() { return machine_; }
  const std::string& name() const { return machine_.name(); }
  MemoryDatabase& database() { return *database_; }
  SteppedQueue& queue() { return *queue_; }
  store::Store& store() { return *store_; }
  cluster::Cluster* cluster() { return cluster_.get(); }  // Null on a single node.
  links::LinkService& links();
  ClickCounter& clicks() { return *clicks_; }

  // Whether the API would take a request.
  bool serving() const;
  // Runs `task` within the process: after a pause, and not at all if it ends first.
  void After(Duration delay, Task task) { strand_.After(delay, std::move(task)); }
  void PauseUntil(Duration time);

  // The code that it will generate next.
  const std::string& PredictCode();
  clicks::SegmentId NextSegmentId() { return {stream_, ++segments_}; }

  // Wraps the callback of a `call`, which is then among unanswered() until it has run.
  template <typename Callback>
  auto Expect(const char* call, Callback callback) {
    unanswered_[++calls_] = call;
    return [this, number = calls_, callback = std::move(callback)](auto&&... results) mutable {
      unanswered_.erase(number);
      callback(std::forward<decltype(results)>(results)...);
    };
  }
  const std::map<uint64_t, const char*>& unanswered() const { return unanswered_; }

 private:
  void OpenStore(const cluster::Options& membership);
  void OpenCluster(const cluster::Options& membership, const Serve& serve);
  Status Found(store::Transaction& transaction);
  void KeepCounting();
  void Check(const Status& status);

  World& world_;
  Machine& machine_;
  Strand strand_;
  Wires::Port port_;
  const uint64_t stream_;
  uint64_t segments_ = 0;
  std::map<uint64_t, const char*> unanswered_;
  uint64_t calls_ = 0;

  HashKey slot_key_{};
  // Each is seeded alike, so that this one draws the codes that the link service will.
  Dice links_dice_;
  Dice predictor_dice_ = links_dice_;
  links::CodeGenerator predictor_;
  std::string predicted_;

  MemoryDatabase* database_ = nullptr;
  SteppedQueue* queue_ = nullptr;
  links::HotMap hot_map_{0};
  std::unique_ptr<store::Store> store_;
  std::unique_ptr<cluster::Cluster> cluster_;
  std::unique_ptr<links::LinkService> links_;
  std::unique_ptr<ClickCounter> clicks_;
};

}  // namespace terse::simulation
