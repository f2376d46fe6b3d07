// Writing the pages of one run.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>

#include "clicks/bulk.h"
#include "clicks/leaders.h"
#include "clicks/manifest.h"
#include "clicks/sketch.h"
#include "clicks/tally.h"

namespace terse::clicks {

// Links come in rising order, with kAllLinks last.
class RunWriter {
 public:
  RunWriter(store::Store& store, RunId run);

  // Each clears what it is given.
  void AddTally(LinkId link, Tally& tally);
  void AddSketch(LinkId link, Sketch& sketch);
  void AddClicks(std::span<const Click> of_link);
  // Makes the pages durable. The run is still garbage until the manifest names it.
  Status Finish();

  const Status& status() const { return writer_.status(); }
  uint64_t click_bytes() const { return click_bytes_; }

 private:
  void AddRow(Part part, LinkId link);
  void EndPage(Part part);

  const RunId run_;
  BulkWriter writer_;
  std::array<PageBuilder, 4> pages_;  // By Part.
  std::string row_;
  Leaders leaders_;
  uint64_t click_bytes_ = 0;
};

}  // namespace terse::clicks
