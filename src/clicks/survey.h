// Adding up the clicks of some links over a range, from whatever holds them most compactly: a day's
// summary, a run's tallies, single clicks where the range cuts through a run, or memory.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "clicks/manifest.h"
#include "clicks/sketch.h"
#include "clicks/tally.h"
#include "clicks/view.h"

namespace terse::clicks {

// What one day offers for a range.
struct DaySources {
  std::vector<RunId> whole;  // Runs that the range takes all of.
  std::vector<Run> cut;      // Runs that it cuts through, whose single clicks are still there.
  std::vector<const Batch*> batches;
  RunId summary = 0;  // Also among `whole`, if it is used.
  bool coarse = false;
};

std::map<Day, DaySources> FindSources(const View& view, std::span<const LinkId> links,
                                      const Range& range);

// As Batch::ForEachOf, for a run's single clicks.
void ForEachStoredClick(store::Reader& reader, RunId run, std::span<const LinkId> links,
                        absl::FunctionRef<void(size_t place, std::span<const Click> clicks)> visit);

class Survey {
 public:
  enum class Visitors : uint8_t { kCount, kSkip };

  // `links` are in order, or are just kAllLinks.
  Survey(const View& view, std::span<const LinkId> links, const Range& range, Visitors visitors);

  // Takes out a survey of some of its links, over the same range.
  void Subtract(const Survey& part);

  Tally& tally() { return tally_; }
  // Only the quarters with clicks, in order.
  const std::vector<std::pair<Quarter, uint64_t>>& quarters() const { return quarters_; }
  // By place in `links`.
  const std::vector<uint64_t>& clicks_by_link() const { return clicks_by_link_; }

 private:
  void AddDay(Day day, const DaySources& sources);
  void AddClicks(size_t place, Quarter quarter, std::span<const Click> clicks);
  void AddCutRun(const Run& run);
  uint64_t CountVisitors(const DaySources& sources, uint64_t in_summary);
  template <typename Read>
  void ForEachRow(RunId run, Part part, Read read);

  const View& view_;
  const std::span<const LinkId> links_;
  const Range range_;
  const bool counts_visitors_;
  Tally tally_;
  Sketch sketch_;
  std::vector<std::pair<Quarter, uint64_t>> quarters_;
  std::vector<uint64_t> clicks_by_link_;
};

}  // namespace terse::clicks
