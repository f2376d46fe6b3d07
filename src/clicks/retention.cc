#include "clicks/retention.h"

#include <algorithm>

#include "terse/base/log.h"

namespace terse::clicks {
namespace {

struct Bounds {
  bool DropsClicks(const Run& run) const { return run.click_bytes > 0 && run.last() < clicks_from; }
  bool DropsDetail(const DayManifest& day) const {
    return day.summary != 0 && day.day + std::chrono::days(1) <= std::min(detail_from, clicks_from);
  }
  bool Changes(const DayManifest& day) const {
    return std::ranges::any_of(day.runs, [&](const Run& run) {
      return DropsClicks(run) || (run.summarised && DropsDetail(day));
    });
  }

  Time clicks_from;
  Time detail_from;
};

void Trim(store::Transaction& transaction, DayManifest& day, const Bounds& bounds) {
  for (Run& run : day.runs) {
    if (!bounds.DropsClicks(run)) continue;
    Discard(transaction, run.id, Part::kClicks);
    run.click_bytes = 0;
  }
  if (!bounds.DropsDetail(day)) return;
  for (const Run& run : day.runs) {
    if (run.summarised) Discard(transaction, run.id);
  }
  std::erase_if(day.runs, [](const Run& run) { return run.summarised; });
  Discard(transaction, day.summary, Part::kSketches);
  day.coarse = true;
}

}  // namespace

Status ApplyRetention(store::Store& store, std::span<const DayManifest> days,
                      const Options& options, Time now) {
  Bounds bounds{now - options.retention, now - options.detail_retention};
  std::vector<Run> runs;
  for (const DayManifest& day : days) std::ranges::copy(day.runs, std::back_inserter(runs));
  std::ranges::sort(runs, std::greater(), &Run::last);
  uint64_t kept_bytes = 0;
  for (const Run& run : runs) {
    if (run.last() < bounds.clicks_from) break;
    if (kept_bytes + run.click_bytes > options.retention_bytes) {
      bounds.clicks_from = run.last() + Duration(1);
      break;
    }
    kept_bytes += run.click_bytes;
  }
  for (const DayManifest& day : days) {
    if (!bounds.Changes(day)) continue;
    if (!options.archive_dir.empty() && !day.archived) {
      LogWarning(StrFormat("single clicks of %s pass their retention before they are archived",
                           FormatDate(day.day)));
    }
    TERSE_TRY(store.WriteAndWait([&](store::Transaction& transaction) {
      UpdateDay(transaction, day.day,
                [&](DayManifest& current) { Trim(transaction, current, bounds); });
      return OkStatus();
    }));
  }
  return OkStatus();
}

}  // namespace terse::clicks
