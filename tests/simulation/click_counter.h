// In place of the threads that count clicks: the real aggregator, driven a step at a time.
#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "clicks/aggregator.h"
#include "simulation/stepped_queue.h"
#include "simulation/world.h"

namespace terse::simulation {

using ClickTotals = std::map<links::LinkId, uint64_t>;

class ClickCounter {
 public:
  ClickCounter(World& world, store::Store& store, SteppedQueue& queue, const Clock& clock);

  // Each of these may fail with the disk, and is safe to call again.
  Status Count();
  Status Fold();

  StatusOr<ClickTotals> Totals();

 private:
  Status Restart();

  World& world_;
  store::Store& store_;
  SteppedQueue& queue_;
  const Clock& clock_;
  uint64_t copies_;
  std::unique_ptr<clicks::Aggregator> aggregator_;  // Null after a failed start.
  store::LogIndex read_ = 0;
};

}  // namespace terse::simulation
