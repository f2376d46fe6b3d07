#include "cli/chart.h"

#include <algorithm>
#include <array>
#include <iostream>
#include <string>
#include <vector>

#include "cli/output.h"
#include "terse/base/status.h"
#include "terse/base/text.h"

namespace terse::cli {
namespace {

constexpr size_t kChartColumns = 66;
constexpr size_t kChartRows = 8;
constexpr size_t kWidestColumn = 4;
constexpr size_t kAxisColumns = 11;
constexpr size_t kSharesShown = 5;
constexpr size_t kLabelColumns = 30;
constexpr size_t kBarColumns = 24;

// From one eighth of a cell to all of it.
using Blocks = std::array<std::string_view, 8>;
constexpr Blocks kRising = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
constexpr Blocks kWidening = {"▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};

std::string Grouped(uint64_t number) {
  std::string digits = std::to_string(number);
  for (size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, 1, ',');
  return digits;
}

std::string Counted(uint64_t number, std::string_view noun) {
  return StrFormat("%s %s%s", Grouped(number), noun, number == 1 ? "" : "s");
}

// The length of a bar in eighths of a cell. Anything above zero shows.
size_t Eighths(uint64_t value, uint64_t most, size_t cells) {
  if (value == 0) return 0;
  return std::max<size_t>(static_cast<__uint128_t>(value) * cells * 8 / most, 1);
}

// Cell number `cell` of that bar.
std::string_view Cell(const Blocks& blocks, size_t eighths, size_t cell) {
  return eighths <= cell * 8 ? " " : blocks.at(std::min<size_t>(eighths - (cell * 8), 8) - 1);
}

std::string LabelOf(const json::value& point, std::string_view interval) {
  std::string start = point.is_object() ? TextOf(point.get_object(), "start") : "";
  std::ranges::replace(start, 'T', ' ');
  if (interval == "hour") return start.substr(0, sizeof "YYYY-MM-DD hh:mm" - 1);
  return start.substr(0, (interval == "day" ? sizeof "YYYY-MM-DD" : sizeof "YYYY-MM") - 1);
}

void DrawColumns(const std::vector<uint64_t>& columns, size_t width) {
  const uint64_t most = std::ranges::max(columns);
  for (size_t row = kChartRows; row-- > 0;) {
    std::string line = StrFormat("%*s ", kAxisColumns, row == kChartRows - 1 ? Grouped(most) : "");
    line += row == kChartRows - 1 ? "┤" : "│";
    for (const uint64_t clicks : columns) {
      const std::string_view cell = Cell(kRising, Eighths(clicks, most, kChartRows), row);
      for (size_t i = 0; i < width; ++i) line += i > 0 && i + 1 == width ? " " : cell;
    }
    std::cout << line.substr(0, line.find_last_not_of(' ') + 1) << '\n';
  }
  std::cout << StrFormat("%*d └", kAxisColumns, 0);
  for (size_t i = 0; i < columns.size() * width; ++i) std::cout << "─";
  std::cout << '\n';
}

void DrawSeries(const json::array& series, std::string_view interval, const std::string& zone) {
  const size_t per_column = (series.size() + kChartColumns - 1) / kChartColumns;
  std::vector<uint64_t> columns((series.size() + per_column - 1) / per_column);
  for (size_t i = 0; i < series.size(); ++i) {
    if (series[i].is_object())
      columns[i / per_column] += NumberOf(series[i].get_object(), "clicks");
  }
  const size_t width = std::min(kChartColumns / columns.size(), kWidestColumn);
  const std::string period =
      per_column == 1 ? std::string(interval) : Counted(per_column, interval);
  std::cout << StrFormat("\nClicks per %s, %s\n", period, zone);
  DrawColumns(columns, width);
  const std::string last = series.size() > 1 ? LabelOf(series.back(), interval) : "";
  const std::string first = LabelOf(series.front(), interval) + (last.empty() ? "" : " … ");
  const size_t room = (columns.size() * width) - std::min(columns.size() * width, last.size());
  std::cout << std::string(kAxisColumns + 2, ' ') << Padded(first, last.empty() ? 0 : room) << last
            << '\n';
}

void DrawShare(std::string label, uint64_t clicks, uint64_t total) {
  if (ColumnsOf(label) > kLabelColumns - 1) {
    std::string_view rest = label;
    while (ColumnsOf(rest) > kLabelColumns - 2) TakeCodePoint(rest);
    label = StrFormat("…%s", rest);
  }
  std::cout << "  " << Padded(std::move(label), kLabelColumns);
  for (size_t cell = 0; cell < kBarColumns; ++cell) {
    std::cout << Cell(kWidening, Eighths(clicks, total, kBarColumns), cell);
  }
  std::cout << StrFormat(" %13s %5.1f%%\n", Grouped(clicks),
                         100.0 * static_cast<double>(clicks) / static_cast<double>(total));
}

// The server sends the largest first.
void DrawBreakdown(std::string_view heading, const json::object& shares, uint64_t total) {
  std::cout << '\n' << heading << '\n';
  size_t shown = 0;
  uint64_t rest = 0;
  for (const auto& [name, value] : shares) {
    if (shown++ < kSharesShown || shares.size() == kSharesShown + 1) {
      DrawShare(Printable(name), NumberOf(shares, name), total);
    } else {
      rest += NumberOf(shares, name);
    }
  }
  if (rest > 0) DrawShare(StrFormat("(%d more)", shares.size() - kSharesShown), rest, total);
}

const json::array& ArrayOf(const json::object& object, std::string_view name) {
  static const json::array empty;
  const json::value* member = object.if_contains(name);
  return member != nullptr && member->is_array() ? member->get_array() : empty;
}

}  // namespace

void DrawStatistics(const json::object& statistics, std::string_view interval) {
  const uint64_t total = NumberOf(statistics, "clicks");
  std::cout << StrFormat("%s by %s, and %s by bots\n", Counted(total, "click"),
                         Counted(NumberOf(statistics, "visitors"), "visitor"),
                         Grouped(NumberOf(statistics, "bots")));
  if (total == 0) return;
  if (const json::array& series = ArrayOf(statistics, "series"); !series.empty()) {
    DrawSeries(series, interval, TextOf(statistics, "tz"));
  }
  const json::array& top = ArrayOf(statistics, "top_links");
  if (!top.empty()) std::cout << "\nLinks\n";
  for (const json::value& link : top) {
    if (!link.is_object()) continue;
    DrawShare(TextOf(link.get_object(), "code"), NumberOf(link.get_object(), "clicks"), total);
  }
  DrawBreakdown("Countries", ObjectOf(statistics, "countries"), total);
  DrawBreakdown("Referrers", ObjectOf(statistics, "referrers"), total);
  DrawBreakdown("Devices", ObjectOf(statistics, "devices"), total);
  DrawBreakdown("Browsers", ObjectOf(statistics, "browsers"), total);
  DrawBreakdown("Systems", ObjectOf(statistics, "systems"), total);
  if (const json::object& regions = ObjectOf(statistics, "regions"); regions.size() > 1) {
    DrawBreakdown("Regions", regions, total);
  }
}

}  // namespace terse::cli
