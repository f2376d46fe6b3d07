// libFuzzer target for segments of clicks and for tallies.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>

#include "clicks/segment.h"
#include "clicks/tally.h"
#include "invariant.h"

namespace terse::clicks {
namespace {

using testing::Require;

auto FieldsOf(const Click& click) {
  return std::tuple(click.link, +click.millisecond, +click.country, click.referrer, click.region,
                    +click.bot, +click.device, +click.browser, +click.system);
}

void CheckSegment(std::string_view bytes) {
  const std::optional<store::Record> record = store::Record::Decode(std::string(bytes));
  const std::optional<Segment> segment = record ? Segment::Decode(*record) : std::nullopt;
  if (!segment) return;
  const auto place = [](const Click& click) { return std::pair(click.link, +click.millisecond); };
  Require(std::ranges::is_sorted(segment->clicks, {}, place), "clicks are in order");
  for (const Click& click : segment->clicks) {
    Require(click.link != kAllLinks, "no click is filed as the sum over all links");
    Require(Duration(click.millisecond) < Quarters(1), "a click is within its quarter");
    Require(click.referrer < kFirstFreeName + segment->hosts.size(), "a referrer has a name");
  }
  Sketch scratch;
  const std::optional<Segment> again = Segment::Decode(segment->Encode(scratch));
  Require(again && again->quarter == segment->quarter && again->hosts == segment->hosts &&
              std::ranges::equal(again->clicks, segment->clicks, {}, FieldsOf, FieldsOf),
          "a segment survives encoding");
}

void CheckTally(std::string_view bytes) {
  Tally tally;
  ByteReader in(bytes);
  const uint64_t clicks = tally.Merge(in);
  if (!in.ok()) return;
  std::string encoded;
  tally.AppendTo(encoded);
  Tally again;
  ByteReader rest(encoded);
  Require(again.Merge(rest) == clicks && rest.ok() && rest.empty() && again.bots == tally.bots,
          "a tally survives encoding");
  for (const Counts& counts : again.by) {
    uint64_t sum = 0;
    for (const Counts::Entry& entry : counts.entries()) sum += entry.count;
    Require(sum == clicks, "a breakdown adds up to the clicks");
  }
}

}  // namespace
}  // namespace terse::clicks

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  terse::clicks::CheckSegment(bytes);
  terse::clicks::CheckTally(bytes);
  return 0;
}
