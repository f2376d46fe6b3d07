#include "clicks/report.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include <absl/container/flat_hash_map.h>

#include "clicks/leaders.h"
#include "clicks/survey.h"
#include "terse/links/catalog.h"
#include "terse/visitors/agent.h"
#include "terse/visitors/countries.h"

namespace terse::clicks {
namespace {

constexpr size_t kMaxPoints = 20'000;
constexpr size_t kShownReferrers = 100;

template <typename Namer>
Statistics::Breakdown Name(const Counts& counts, Namer name_of) {
  std::map<std::string, uint64_t> by_name;  // Numbers that this release lacks share one name.
  for (const auto& [key, count] : counts.entries()) {
    if (count > 0) by_name[std::string(name_of(key))] += count;
  }
  Statistics::Breakdown breakdown;
  for (const auto& [name, count] : by_name) breakdown.push_back({name, count});
  std::ranges::sort(breakdown, [](const auto& a, const auto& b) {
    return std::tie(b.clicks, a.name) < std::tie(a.clicks, b.name);
  });
  return breakdown;
}

void NameBreakdowns(const View& view, Tally& tally, Statistics& out) {
  tally.by[kReferrer].Truncate(kShownReferrers, kOtherName);
  out.countries = Name(tally.by[kCountry], visitors::CountryName);
  out.devices = Name(tally.by[kDevice], visitors::DeviceName);
  out.browsers = Name(tally.by[kBrowser], visitors::BrowserName);
  out.systems = Name(tally.by[kSystem], visitors::SystemName);
  out.referrers =
      Name(tally.by[kReferrer], [&](NameId id) { return view.NameOf(NameList::kReferrers, id); });
  out.regions =
      Name(tally.by[kRegion], [&](NameId id) { return view.NameOf(NameList::kRegions, id); });
}

// An open end of the range reaches to the link's creation, to now, or to the furthest click.
Range SpanOfSeries(const Question& question, const Survey& survey, Time now) {
  Range span{question.subject.link ? store::TimeOf(*question.subject.link) : now,
             now + Duration(1)};
  if (!survey.quarters().empty()) {
    span.from = std::min<Time>(span.from, survey.quarters().front().first);
    span.to = std::max<Time>(span.to, survey.quarters().back().first + Duration(1));
  }
  return {question.from.value_or(span.from), question.to.value_or(span.to)};
}

StatusOr<std::vector<Statistics::Point>> Series(const Question& question, const Survey& survey,
                                                Time now) {
  const Range span = SpanOfSeries(question, survey, now);
  std::vector<Statistics::Point> series;
  if (span.from >= span.to) return series;
  const auto starts = question.zone.Starts(question.interval, span.from, span.to, kMaxPoints);
  if (!starts) {
    return Invalid(
        StrFormat("interval: the series would have more than %d points; ask for a "
                  "longer interval or a shorter range",
                  kMaxPoints));
  }
  for (const Time start : *starts) series.push_back({start, 0});
  auto point = series.begin();
  for (const auto& [quarter, clicks] : survey.quarters()) {
    while (point + 1 != series.end() && (point + 1)->start <= quarter) ++point;
    point->clicks += clicks;
  }
  return series;
}

// The links with the most clicks in the runs' lists of leaders and in memory. Only a link that is
// outside the first thousand of most runs can be missed.
std::vector<LinkId> LikelyLeaders(const View& view, const Range& range, size_t wanted,
                                  std::span<const LinkId> deleted) {
  absl::flat_hash_map<LinkId, uint64_t> at_least;
  const auto add_clicks = [&](Quarter quarter, std::span<const Click> clicks) {
    while (!clicks.empty()) {
      const std::span<const Click> of_link = TakeLink(clicks);
      at_least[of_link.front().link] += std::ranges::count_if(of_link, [&](const Click& click) {
        return !click.bot && range.Contains(quarter + Duration(click.millisecond));
      });
    }
  };
  for (const auto& [day, sources] : FindSources(view, {&kAllLinks, 1}, range)) {
    for (const RunId run : sources.whole) {
      Rows rows(view.reader, ColumnOf(run, Part::kTop));
      for (bool more = rows.Seek(0); more; more = rows.Next()) {
        rows.Read([&](ByteReader& in) { at_least[rows.link()] += in.Varint(); });
      }
    }
    for (const Run& run : sources.cut) {
      ForEachStoredClick(view.reader, run.id, {&kAllLinks, 1},
                         [&](size_t /*place*/, auto clicks) { add_clicks(run.quarter, clicks); });
    }
    for (const Batch* batch : sources.batches) add_clicks(batch->quarter, batch->clicks);
  }
  for (const LinkId link : deleted) at_least.erase(link);
  Leaders leaders(2 * wanted);
  for (const auto& [link, clicks] : at_least) leaders.Offer({clicks, link});
  std::vector<LinkId> links;
  for (const Score& score : leaders.Take()) links.push_back(score.link);
  std::ranges::sort(links);
  return links;
}

std::vector<RankedLink> Best(const View& view, std::span<const LinkId> links, const Survey& survey,
                             size_t wanted) {
  Leaders leaders(2 * wanted);
  for (size_t i = 0; i < links.size(); ++i) leaders.Offer({survey.clicks_by_link()[i], links[i]});
  std::vector<RankedLink> best;
  for (const Score& score : leaders.Take()) {
    if (best.size() == wanted) break;
    if (auto link = links::ReadLink(view.reader, score.link)) {
      best.push_back({*std::move(link), score.clicks});
    }
  }
  return best;
}

}  // namespace

StatusOr<Statistics> Report(const View& view, const Question& question, Time now) {
  const Range range = question.range();
  const std::vector<LinkId> links = view.LinksOf(question.subject);
  Survey survey(view, links, range, Survey::Visitors::kCount);
  Statistics statistics;
  if (question.subject.link || question.subject.tag) {
    statistics.top_links = Best(view, links, survey, question.top_links);
  } else {
    const std::vector<LinkId> deleted = view.Unpurged();
    survey.Subtract(Survey(view, deleted, range, Survey::Visitors::kSkip));
    if (question.top_links > 0) {
      const std::vector<LinkId> likely = LikelyLeaders(view, range, question.top_links, deleted);
      statistics.top_links = Best(
          view, likely, Survey(view, likely, range, Survey::Visitors::kSkip), question.top_links);
    }
  }
  statistics.clicks = survey.tally().clicks;
  statistics.bots = survey.tally().bots;
  statistics.visitors = survey.tally().visitors;
  TERSE_ASSIGN(statistics.series, Series(question, survey, now));
  NameBreakdowns(view, survey.tally(), statistics);
  return statistics;
}

}  // namespace terse::clicks
