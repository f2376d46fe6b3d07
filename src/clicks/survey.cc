#include "clicks/survey.h"

#include <algorithm>

namespace terse::clicks {
namespace {

using namespace std::chrono_literals;
using std::chrono::days;

// What can no longer be divided counts if the range holds its middle.
void AddSources(const DayManifest& day, const Range& range, DaySources& sources) {
  const bool takes_day = day.coarse ? range.Contains(day.day + 12h)
                                    : range.from <= day.day && day.day + days(1) <= range.to;
  sources.coarse = day.coarse;
  if (takes_day && day.summary != 0) sources.whole.push_back(sources.summary = day.summary);
  for (const Run& run : day.runs) {
    if ((takes_day && run.summarised) || run.last() < range.from || run.first() >= range.to)
      continue;
    const bool is_cut = !range.Contains(run.first()) || !range.Contains(run.last());
    if (is_cut && run.click_bytes > 0) {
      sources.cut.push_back(run);
    } else if (range.Contains(run.first() + ((run.last() - run.first()) / 2))) {
      sources.whole.push_back(run.id);
    }
  }
}

}  // namespace

std::map<Day, DaySources> FindSources(const View& view, std::span<const LinkId> links,
                                      const Range& range) {
  std::map<Day, DaySources> sources;
  for (const DayManifest& day :
       ReadDays(view.reader, links, DayOf(range.from), DayOf(range.to - 1ms))) {
    AddSources(day, range, sources[day.day]);
  }
  for (const auto& batch : view.unfolded.batches) {
    if (batch->quarter < range.to && batch->quarter + Quarters(1) > range.from) {
      sources[DayOf(batch->quarter)].batches.push_back(batch.get());
    }
  }
  return sources;
}

void ForEachStoredClick(store::Reader& reader, RunId run, std::span<const LinkId> links,
                        absl::FunctionRef<void(size_t, std::span<const Click>)> visit) {
  Rows rows(reader, ColumnOf(run, Part::kClicks));
  std::vector<Click> clicks;
  const auto read = [&](size_t place, ByteReader& in) {
    clicks.clear();
    ReadClicks(in, rows.link(), clicks);
    visit(place, clicks);
  };
  if (links.empty() || links.front() != kAllLinks) {
    rows.ForEachOf(links, read);
    return;
  }
  for (bool more = rows.Seek(0); more; more = rows.Next()) {
    rows.Read([&](ByteReader& in) { read(0, in); });
  }
}

Survey::Survey(const View& view, std::span<const LinkId> links, const Range& range,
               Visitors visitors)
    : view_(view),
      links_(links),
      range_(range),
      counts_visitors_(visitors == Visitors::kCount),
      clicks_by_link_(links.size()) {
  if (links.empty()) return;
  for (const auto& [day, sources] : FindSources(view, links, range)) {
    if (view.reader.status().ok()) AddDay(day, sources);
  }
}

template <typename Read>
void Survey::ForEachRow(RunId run, Part part, Read read) {
  Rows rows(view_.reader, ColumnOf(run, part));
  rows.ForEachOf(links_, read);
}

void Survey::AddDay(Day day, const DaySources& sources) {
  const uint64_t clicks_before = tally_.clicks;
  const uint64_t visitors_before = std::exchange(tally_.visitors, 0);
  for (const RunId run : sources.whole) {
    ForEachRow(run, Part::kTallies, [this](size_t place, ByteReader& in) {
      clicks_by_link_[place] += tally_.Merge(in);
    });
  }
  for (const Run& run : sources.cut) AddCutRun(run);
  for (const Batch* batch : sources.batches) {
    batch->ForEachOf(links_, [&](size_t place, std::span<const Click> clicks) {
      AddClicks(place, batch->quarter, clicks);
    });
  }
  const uint64_t clicks = tally_.clicks - clicks_before;
  const uint64_t visitors =
      counts_visitors_ && clicks > 0 ? CountVisitors(sources, tally_.visitors) : 0;
  tally_.visitors = visitors_before + std::min(clicks, std::max<uint64_t>(visitors, 1));
  sketch_.Clear();

  const size_t first = quarters_.size();
  for (const auto& [quarter, count] : tally_.by[kQuarterOfDay].entries()) {
    quarters_.emplace_back(day + Quarters(quarter), count);
  }
  std::sort(quarters_.begin() + static_cast<ptrdiff_t>(first), quarters_.end());
  tally_.by[kQuarterOfDay].Clear();
}

void Survey::AddClicks(size_t place, Quarter quarter, std::span<const Click> clicks) {
  const uint64_t before = tally_.clicks;
  const uint32_t quarter_of_day = QuarterOfDay(quarter);
  for (const Click& click : clicks) {
    if (!range_.Contains(quarter + Duration(click.millisecond))) continue;
    tally_.Add(click, quarter_of_day);
    sketch_.Add(click.visitor);
  }
  clicks_by_link_[place] += tally_.clicks - before;
}

void Survey::AddCutRun(const Run& run) {
  ForEachStoredClick(
      view_.reader, run.id, links_,
      [&](size_t place, std::span<const Click> clicks) { AddClicks(place, run.quarter, clicks); });
}

// A summary has each link's estimate. That is the answer unless it must be merged with something.
uint64_t Survey::CountVisitors(const DaySources& sources, uint64_t in_summary) {
  const bool only_summary =
      sources.whole.size() == 1 && sources.cut.empty() && sources.batches.empty();
  const bool uses_estimates =
      sources.summary != 0 && (sources.coarse || (only_summary && links_.size() == 1));
  const auto merge = [this](size_t /*place*/, ByteReader& in) { sketch_.Merge(in); };
  for (const RunId run : sources.whole) {
    if (run != sources.summary || !uses_estimates) ForEachRow(run, Part::kSketches, merge);
  }
  for (const Run& run : sources.cut) ForEachRow(run.id, Part::kSketches, merge);
  return sketch_.Estimate() + (uses_estimates ? in_summary : 0);
}

void Survey::Subtract(const Survey& part) {
  tally_.Subtract(part.tally_);
  tally_.visitors = std::min(tally_.visitors, tally_.clicks);
  auto ours = quarters_.begin();
  for (const auto& [quarter, clicks] : part.quarters_) {
    while (ours != quarters_.end() && ours->first < quarter) ++ours;
    if (ours != quarters_.end()) ours->second -= std::min(ours->second, clicks);
  }
  std::erase_if(quarters_, [](const auto& entry) { return entry.second == 0; });
}

}  // namespace terse::clicks
