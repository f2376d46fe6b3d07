// Results, and their Markdown table.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace terse::bench {

// One figure of one server, from each round. Smaller is better.
struct Series {
  std::string name;
  std::vector<double> values;
};

// `values` must not be empty. A `fraction` of 0.99 gives the 99th percentile.
double Quantile(std::vector<double> values, double fraction);
inline double Median(const Series& series) { return Quantile(series.values, 0.5); }

inline double Per(uint64_t amount, uint64_t count) {
  return static_cast<double>(amount) / static_cast<double>(count);
}

struct Target {
  // kAtLeast and kNone take the ratio as the peer's figure over Terse's; kAtMost, the inverse.
  // kZero is for a count, and has no peer.
  enum Kind : uint8_t { kNone, kAtLeast, kAtMost, kZero };
  Kind kind = kNone;
  double ratio = 0;
};

inline Target AtLeast(double ratio) { return {Target::kAtLeast, ratio}; }
inline Target AtMost(double ratio) { return {Target::kAtMost, ratio}; }

// The two series have equally many values. The ratio is the median of the rounds' ratios.
struct Line {
  std::string work;
  std::string_view unit;
  Series terse;
  Series peer;
  Target target;
};
using Lines = std::vector<Line>;

std::string FormatTable(std::span<const Line> lines);

}  // namespace terse::bench
