// A segment: the clicks that one node served in a fraction of a second, as they stand in the log.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "clicks/click.h"
#include "clicks/sketch.h"
#include "terse/store/record.h"

namespace terse::clicks {

// A process draws a stream at its start, and numbers its segments from 1. One that arrives twice,
// after a retry or through two peers, is known by that.
struct SegmentId {
  static std::optional<SegmentId> Decode(std::string_view key);
  std::string Encode() const { return Fixed64(stream) + Varint(sequence); }

  uint64_t stream = 0;
  uint64_t sequence = 0;
};

struct Segment {
  // Nothing if `record` is not a segment.
  static std::optional<Segment> Decode(const store::Record& record);
  // Keeps the visitors only as a sketch for each link. `scratch` is empty before and after.
  store::Record Encode(Sketch& scratch) const;

  Quarter quarter;
  std::string region;
  // A referrer from kFirstFreeName up is a place in this list, since NameIds differ by node.
  std::vector<std::string> hosts;
  std::vector<Click> clicks;  // In order of link, then of time.
};

}  // namespace terse::clicks
