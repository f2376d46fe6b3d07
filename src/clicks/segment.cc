#include "clicks/segment.h"

#include <algorithm>

#include "terse/base/text.h"

namespace terse::clicks {
namespace {

constexpr store::Tag kQuarterTag = 8;
constexpr store::Tag kRegionTag = 9;
constexpr store::Tag kHostsTag = 10;
constexpr store::Tag kCountTag = 11;
constexpr store::Tag kLinksTag = 12;

constexpr Quarter kEndOfTime = Day(std::chrono::year(10'000) / 1 / 1);

void ReadLinks(ByteReader& in, std::vector<Click>& clicks) {
  for (LinkId link = 0; !in.empty();) {
    const uint64_t step = ReadStep(in);
    if (step == 0 || step >= kAllLinks - link) in.Fail();
    size_t place = clicks.size();
    ReadClicks(in, link += step, clicks);
    Sketch::ReadRegisters(in, [&](Register visitor) {
      if (place < clicks.size()) clicks[place++].visitor = visitor;
    });
  }
}

}  // namespace

std::optional<SegmentId> SegmentId::Decode(std::string_view key) {
  ByteReader in(key);
  const SegmentId id{in.Fixed64(), in.Varint()};
  return in.ok() ? std::optional(id) : std::nullopt;
}

store::Record Segment::Encode(Sketch& scratch) const {
  std::string names;
  for (const std::string& host : hosts) AppendSized(names, host);
  std::string links;
  LinkId previous = 0;
  for (std::span<const Click> rest = clicks; !rest.empty();) {
    const std::span<const Click> of_link = TakeLink(rest);
    AppendStep(links, of_link.front().link - std::exchange(previous, of_link.front().link));
    AppendClicks(links, of_link);
    for (const Click& click : of_link) scratch.Add(click.visitor);
    scratch.AppendTo(links);
    scratch.Clear();
  }
  store::Record record;
  record.AddNumber(kQuarterTag, quarter.time_since_epoch().count())
      .Add(kRegionTag, region)
      .Add(kHostsTag, names)
      .AddNumber(kCountTag, clicks.size())
      .Add(kLinksTag, links);
  return record;
}

std::optional<Segment> Segment::Decode(const store::Record& record) {
  const uint64_t quarter = record.GetNumber(kQuarterTag);
  if (quarter >= static_cast<uint64_t>(kEndOfTime.time_since_epoch().count())) return std::nullopt;
  Segment segment{Quarter(Quarters(quarter)), std::string(record.Get(kRegionTag)), {}, {}};
  ByteReader names(record.Get(kHostsTag));
  while (!names.empty()) segment.hosts.emplace_back(names.Sized());
  ByteReader links(record.Get(kLinksTag));
  segment.clicks.reserve(std::min(record.GetNumber(kCountTag), links.rest().size()));
  ReadLinks(links, segment.clicks);
  const auto is_named = [&segment](const Click& click) {
    return click.referrer < kFirstFreeName + segment.hosts.size();
  };
  if (!names.ok() || !links.ok() || !std::ranges::all_of(segment.clicks, is_named) ||
      !IsAscii(segment.region) || !std::ranges::all_of(segment.hosts, IsAscii)) {
    return std::nullopt;
  }
  return segment;
}

}  // namespace terse::clicks
