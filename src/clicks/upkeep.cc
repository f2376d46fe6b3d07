#include "clicks/upkeep.h"

#include <algorithm>
#include <utility>

#include "clicks/archive.h"
#include "clicks/purge.h"
#include "clicks/retention.h"
#include "clicks/summary.h"
#include "terse/base/log.h"
#include "terse/base/threads.h"

namespace terse::clicks {
namespace {

using namespace std::chrono_literals;

// After midnight, for the day's last clicks to be folded. Later ones only cost a second summary.
constexpr Duration kGrace = 5min;

}  // namespace

Upkeep::Upkeep(store::Store& store, Aggregator& aggregator, Options options, const Clock& clock)
    : store_(store),
      aggregator_(aggregator),
      options_(std::move(options)),
      clock_(clock),
      thread_(RunPeriodically("click upkeep", 1min, [this] {
        if (!store_.health().ok()) return;
        Status status = aggregator_.FoldIfDue();
        status.Update(Run());
        if (status.ok() || stop_.stop_requested()) return;
        LogWarning(
            StrFormat("the upkeep of clicks failed, and is tried again: %s", MessageOf(status)));
      })) {}

StatusOr<std::vector<DayManifest>> Upkeep::ReadManifest() {
  return store_.Read([](store::Reader& reader) { return ReadDays(reader); });
}

// Each step is tried even if one before it failed: erasing may be what makes room for the others.
Status Upkeep::Run() {
  const std::scoped_lock lock(mutex_);
  Status status = PurgeDeletedLinks(store_, stop_.get_token());
  status.Update(FinishDays());
  TERSE_ASSIGN(const std::vector<DayManifest> days, ReadManifest());
  status.Update(ApplyRetention(store_, days, options_, clock_.Now()));
  TERSE_ASSIGN(const std::vector<Column> garbage, aggregator_.ListGarbage());
  status.Update(EraseGarbage(store_, garbage));
  return status;
}

Status Upkeep::FinishDays() {
  TERSE_ASSIGN(const std::vector<DayManifest> days, ReadManifest());
  Status status;
  for (const DayManifest& day : days) {
    if (day.day + std::chrono::days(1) + kGrace > clock_.Now() || stop_.stop_requested()) break;
    if (!std::ranges::all_of(day.runs, &clicks::Run::summarised)) {
      status.Update(Summarise(store_, day, stop_.get_token()));
    }
    if (!options_.archive_dir.empty() && !day.archived) {
      status.Update(ArchiveDay(store_, options_.archive_dir, day, stop_.get_token()));
    }
  }
  return status;
}

}  // namespace terse::clicks
