// The clients that only click and look.
#pragma once

#include <cstdint>
#include <vector>

#include "clicks/sketch.h"
#include "simulation/history.h"
#include "simulation/node.h"

namespace terse::simulation {

// Each method makes one request of a node that is serving.
class Visitors {
 public:
  Visitors(World& world, Fleet& fleet, History& history)
      : world_(world), fleet_(fleet), history_(history) {}

  void Click(Node& node);
  // As a visit does that would be a 404.
  void CatchUp(Node& node);
  void Verify(Node& node);

 private:
  // A region that was connected when a round began.
  struct Source {
    Place place;
    uint64_t closures;
    store::Frontier durable;
    std::vector<const Write*> writes;  // Those on its disk that the asking node lacked.
  };

  void Publish(Node& node, clicks::SegmentId id, store::Record record, ClickSegment& noted);
  Source Survey(Node& node, const Machine& region);
  void CheckCaughtUp(Node& node, const Source& source);

  World& world_;
  Fleet& fleet_;
  History& history_;
  clicks::Sketch scratch_;
};

}  // namespace terse::simulation
