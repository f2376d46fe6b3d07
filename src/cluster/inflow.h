// What a node receives over one connection in order: writes, and whatever must wait for the writes
// before it. The sender's window bounds it.
#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>

#include "cluster/local.h"

namespace terse::cluster {

// What is still queued when it is destroyed never runs.
class Inflow : public std::enable_shared_from_this<Inflow> {
 public:
  // `fail` is called for the first write that fails, and nothing runs after it.
  Inflow(Local& local, std::function<void(const Status&)> fail)
      : local_(local), fail_(std::move(fail)) {}

  // `then` runs once `plan`, and every one before it, is durable.
  void Write(size_t bytes, Local::Plan plan, Network::Task then);
  void Then(Network::Task then);

  size_t queued_bytes() const { return queued_bytes_; }

 private:
  struct Step {
    size_t bytes = 0;
    Local::Plan plan;
    Network::Task then;
    bool done = false;
  };

  void Submit();
  void Finish(uint64_t number, const Status& stored);

  Local& local_;
  const std::function<void(const Status&)> fail_;
  std::deque<Step> steps_;
  uint64_t first_ = 0;    // The number of the front step.
  size_t submitted_ = 0;  // Steps, from the front.
  size_t submitted_bytes_ = 0;
  size_t queued_bytes_ = 0;
  bool failed_ = false;
};

}  // namespace terse::cluster
