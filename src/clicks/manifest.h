// Which runs there are. A run is the output of one fold for one quarter of an hour, or the summary
// of one UTC day. It is written once, in order of link, and is read only when the manifest names
// it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>

#include "clicks/click.h"
#include "clicks/pages.h"
#include "terse/store/store.h"

namespace terse::clicks {

using RunId = uint64_t;

// A run's columns. The numbers are stored.
enum class Part : uint8_t {
  kTallies,   // For each link, and for kAllLinks.
  kSketches,  // The same.
  kTop,       // The click count of the run's most clicked links.
  kClicks,    // Single clicks; never in a summary.
};

Column ColumnOf(RunId run, Part part);
// Whether any of `links`, which are in order, was visited in the run.
bool HasAny(store::Reader& reader, RunId run, std::span<const LinkId> links);

struct Run {
  Time first() const { return quarter + Duration(first_millisecond); }
  Time last() const { return quarter + Duration(last_millisecond); }

  RunId id = 0;
  Quarter quarter;
  uint32_t first_millisecond = 0;
  uint32_t last_millisecond = 0;
  uint64_t click_bytes = 0;  // 0 once its single clicks are gone.
  bool summarised = false;   // The day's summary includes it.
};

struct DayManifest {
  Day day;
  LinkId newest_link = 0;  // Among its clicks. It lets a question pass over the days before a link.
  RunId summary = 0;
  bool coarse = false;    // Its summarised runs, and the summary's sketches, are gone.
  bool archived = false;  // The archive has all of its runs.
  std::vector<Run> runs;
};

// The days in [first, last] that may have clicks of `links`, which are in order, or of kAllLinks.
std::vector<DayManifest> ReadDays(store::Reader& reader,
                                  std::span<const LinkId> links = {&kAllLinks, 1}, Day first = {},
                                  Day last = Day::max());
void UpdateDay(store::Transaction& transaction, Day day,
               absl::FunctionRef<void(DayManifest& day)> update);

// A column is garbage from before its first page until its run is in the manifest, and again once
// it has left it. So a crash at any point leaks nothing.
RunId BeginRun(store::Transaction& transaction);
void KeepRun(store::Transaction& transaction, RunId run);
void Discard(store::Transaction& transaction, RunId run, Part part);
void Discard(store::Transaction& transaction, RunId run);
// Only while no run is being written.
StatusOr<std::vector<Column>> ListGarbage(store::Store& store);
Status EraseGarbage(store::Store& store, const std::vector<Column>& garbage);

}  // namespace terse::clicks
