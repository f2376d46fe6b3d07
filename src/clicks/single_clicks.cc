#include "clicks/single_clicks.h"

#include <algorithm>
#include <ranges>
#include <tuple>
#include <vector>

#include <absl/container/node_hash_map.h>

#include "clicks/survey.h"
#include "terse/links/catalog.h"
#include "terse/visitors/agent.h"
#include "terse/visitors/countries.h"

namespace terse::clicks {
namespace {

// A cursor is a time, and how many of that millisecond's clicks have been listed.
constexpr int kSkipBits = 16;

struct TimedClick {
  // Total, so that clicks of one millisecond come in the same order each time.
  auto Order() const {
    return std::tuple(time, click.link, click.referrer, click.region, +click.country, +click.bot,
                      +click.device, +click.browser, +click.system);
  }

  Time time;
  Click click;
};

// Keeps the newest of the clicks that it is offered.
class Newest {
 public:
  Newest(Range range, size_t wanted) : range_(range), wanted_(wanted) {}

  void Offer(Quarter quarter, std::span<const Click> clicks) {
    for (const Click& click : clicks) {
      const Time time = quarter + Duration(click.millisecond);
      if (range_.Contains(time)) kept_.push_back({time, click});
      if (kept_.size() >= 2 * wanted_) Cut();
    }
  }

  // Whether anything up to `last` could still be among them.
  bool Wants(Time last) {
    Cut();
    return last >= range_.from;
  }

  std::vector<TimedClick> Take() {
    Cut();
    std::ranges::sort(kept_, std::greater(), &TimedClick::Order);
    return std::move(kept_);
  }

 private:
  void Cut() {
    if (kept_.size() <= wanted_) return;
    const auto end = kept_.begin() + static_cast<ptrdiff_t>(wanted_);
    std::ranges::nth_element(kept_, end, std::greater(), &TimedClick::Order);
    range_.from = end->time;
    kept_.erase(end, kept_.end());
  }

  Range range_;
  const size_t wanted_;
  std::vector<TimedClick> kept_;
};

std::vector<TimedClick> FindNewest(const View& view, std::span<const LinkId> links,
                                   const Range& range, size_t wanted) {
  Newest newest(range, wanted);
  for (const auto& batch : view.unfolded.batches | std::views::reverse) {
    batch->ForEachOf(links, [&](size_t, auto clicks) { newest.Offer(batch->quarter, clicks); });
  }
  std::vector<DayManifest> days =
      ReadDays(view.reader, links, DayOf(range.from), DayOf(range.to - Duration(1)));
  for (DayManifest& day : days | std::views::reverse) {
    if (!newest.Wants(day.day + std::chrono::days(1))) break;
    const bool skips_summarised = day.summary != 0 && !HasAny(view.reader, day.summary, links);
    std::ranges::sort(day.runs, std::greater(), &Run::last);
    for (const Run& run : day.runs) {
      if (run.click_bytes == 0 || run.first() >= range.to || (run.summarised && skips_summarised))
        continue;
      if (!newest.Wants(run.last())) break;
      ForEachStoredClick(view.reader, run.id, links,
                         [&](size_t, auto clicks) { newest.Offer(run.quarter, clicks); });
    }
  }
  return newest.Take();
}

// Looks each name up once.
class Describer {
 public:
  explicit Describer(const View& view) : view_(view) {}

  // Nothing if its link is deleted.
  std::optional<SingleClick> Describe(const TimedClick& timed) {
    const Click& click = timed.click;
    const std::string& code = Cached(codes_, click.link, [&] {
      return links::ReadLink(view_.reader, click.link).value_or(links::Link()).name;
    });
    if (code.empty()) return std::nullopt;
    return SingleClick{
        .time = timed.time,
        .code = code,
        .bot = click.bot != 0,
        .country =
            Cached(countries_, click.country, [&] { return visitors::CountryName(click.country); }),
        .device = visitors::DeviceName(click.device),
        .browser = visitors::BrowserName(click.browser),
        .system = visitors::SystemName(click.system),
        .referrer = Cached(referrers_, click.referrer,
                           [&] { return view_.NameOf(NameList::kReferrers, click.referrer); }),
        .region = Cached(regions_, click.region,
                         [&] { return view_.NameOf(NameList::kRegions, click.region); }),
    };
  }

 private:
  using Names = absl::node_hash_map<uint64_t, std::string>;

  static const std::string& Cached(Names& names, uint64_t key,
                                   absl::FunctionRef<std::string()> find) {
    const auto [name, is_new] = names.try_emplace(key);
    if (is_new) name->second = find();
    return name->second;
  }

  const View& view_;
  Names codes_, countries_, referrers_, regions_;
};

}  // namespace

std::optional<uint64_t> ListClicks(const View& view, const Subject& subject, Range range,
                                   const PageRequest& request,
                                   absl::FunctionRef<void(const SingleClick&)> visit) {
  const size_t skip = request.first.value_or(0) % (1 << kSkipBits);
  if (request.first) {
    range.to = std::min(range.to, FromUnixMillis((*request.first >> kSkipBits) + 1));
  }
  const std::vector<LinkId> links = view.LinksOf(subject);
  if (links.empty() || range.from >= range.to) return std::nullopt;
  const size_t end = skip + request.limit;
  const std::vector<TimedClick> clicks = FindNewest(view, links, range, end + 1);
  Describer describer(view);
  for (size_t i = skip; i < std::min(end, clicks.size()); ++i) {
    if (const std::optional<SingleClick> click = describer.Describe(clicks[i])) visit(*click);
  }
  if (clicks.size() <= end) return std::nullopt;
  const Time time = clicks[end].time;
  const size_t listed = std::ranges::count(std::span(clicks).first(end), time, &TimedClick::time);
  // More in one millisecond than a cursor can count: only a stopped clock could do that.
  if (listed >= 1 << kSkipBits) return (UnixMillis(time) - 1) << kSkipBits;
  return (UnixMillis(time) << kSkipBits) | listed;
}

}  // namespace terse::clicks
