#include "rows/table.h"

#include <algorithm>
#include <cmath>

#include "terse/base/status.h"

namespace terse::bench {
namespace {

double MedianRatio(const Series& above, const Series& below) {
  Series ratios = above;
  for (size_t i = 0; i < ratios.values.size(); ++i) ratios.values[i] /= below.values[i];
  return Median(ratios);
}

// To three digits or more.
std::string FormatFigure(const Series& series, std::string_view unit) {
  const double value = Median(series);
  const int decimals = static_cast<int>(value < 100) + static_cast<int>(value < 10);
  return StrFormat("%.*f %s", decimals, value, unit);
}

// The last three cells.
std::string FormatVerdict(const Line& line) {
  const auto [kind, bound] = line.target;
  const bool at_most = kind == Target::kAtMost;
  const double ratio =
      at_most ? MedianRatio(line.terse, line.peer) : MedianRatio(line.peer, line.terse);
  if (kind == Target::kNone) return StrFormat("%.2f× | none |", ratio);
  const bool met = at_most ? ratio <= bound : ratio >= bound;
  return StrFormat("%.2f× | %s %g× | %s", ratio, at_most ? "≤" : "≥", bound,
                   met ? "met" : "missed");
}

std::string FormatLine(const Line& line) {
  if (line.target.kind == Target::kZero) {
    const double count = Quantile(line.terse.values, 1);
    return StrFormat("| %s | %.0f %s | | | 0 | %s |\n", line.work, count, line.unit,
                     count == 0 ? "met" : "missed");
  }
  return StrFormat("| %s | %s | %s: %s | %s |\n", line.work, FormatFigure(line.terse, line.unit),
                   line.peer.name, FormatFigure(line.peer, line.unit), FormatVerdict(line));
}

}  // namespace

double Quantile(std::vector<double> values, double fraction) {
  std::ranges::sort(values);
  const double place = fraction * static_cast<double>(values.size() - 1);
  const auto below = static_cast<size_t>(place);
  const size_t above = std::min(below + 1, values.size() - 1);
  return std::lerp(values[below], values[above], place - std::floor(place));
}

std::string FormatTable(std::span<const Line> lines) {
  std::string table =
      "| Work | Terse | Peer | Ratio | Target | Result |\n|---|---|---|---|---|---|\n";
  for (const Line& line : lines) table += FormatLine(line);
  return table;
}

}  // namespace terse::bench
