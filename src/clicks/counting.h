// All that works on the stored statistics, as one part that can be stopped and started again.
#pragma once

#include <memory>

#include "clicks/aggregator.h"
#include "clicks/upkeep.h"
#include "terse/store/follower.h"

namespace terse::clicks {

class Counting {
 public:
  // Not while a snapshot's statistics await adoption.
  static StatusOr<std::unique_ptr<Counting>> Start(store::Store& store, const Options& options,
                                                   const Clock& clock);

  Aggregator& aggregator() { return *aggregator_; }
  Upkeep& upkeep() { return upkeep_; }

 private:
  Counting(store::Store& store, std::unique_ptr<Aggregator> aggregator, const Options& options,
           const Clock& clock);

  const std::unique_ptr<Aggregator> aggregator_;
  store::Follower follower_;
  Upkeep upkeep_;
};

}  // namespace terse::clicks
