#include "terse/base/units.h"

#include <array>
#include <charconv>
#include <cmath>
#include <span>

#include "terse/base/status.h"
#include "terse/base/text.h"

namespace terse {
namespace {

struct Unit {
  std::string_view name;
  uint64_t factor;
};

// Formatting takes the first unit that fits, so the spellings after factor 1 are only ever parsed.
constexpr auto kSizes = std::to_array<Unit>({
    {"TiB", kTiB},
    {"GiB", kGiB},
    {"MiB", kMiB},
    {"KiB", kKiB},
    {"B", 1},
    {"", 1},
    {"K", kKiB},
    {"M", kMiB},
    {"G", kGiB},
    {"T", kTiB},
    {"KB", 1'000},
    {"MB", 1'000'000},
    {"GB", 1'000'000'000},
    {"TB", 1'000'000'000'000},
});
constexpr auto kDurations = std::to_array<Unit>(
    {{"d", 86'400'000}, {"h", 3'600'000}, {"m", 60'000}, {"s", 1'000}, {"ms", 1}});

std::optional<uint64_t> Parse(std::string_view text, std::span<const Unit> units) {
  constexpr double kLargestExact = 1ULL << 53;
  text = Trim(text);
  if (text == "0") return 0;
  double number = 0;
  const auto [end, error] =
      std::from_chars(text.begin(), text.end(), number, std::chars_format::fixed);
  if (error != std::errc()) return std::nullopt;
  for (const Unit& unit : units) {
    const double value = number * static_cast<double>(unit.factor);
    if (EqualsIgnoringCase(Trim({end, text.end()}), unit.name) && value >= 0 &&
        value <= kLargestExact) {
      return std::llround(value);
    }
  }
  return std::nullopt;
}

std::string Format(uint64_t value, std::span<const Unit> units) {
  for (const Unit& unit : units) {
    if (value != 0 && value % unit.factor == 0) {
      return StrFormat("%d%s", value / unit.factor, unit.name);
    }
  }
  return "0";
}

}  // namespace

std::optional<uint64_t> ParseSize(std::string_view text) { return Parse(text, kSizes); }

std::optional<Duration> ParseDuration(std::string_view text) {
  const std::optional<uint64_t> milliseconds = Parse(text, kDurations);
  if (!milliseconds) return std::nullopt;
  return Duration(*milliseconds);
}

std::string FormatSize(uint64_t bytes) { return Format(bytes, kSizes); }

std::string FormatDuration(Duration duration) { return Format(duration.count(), kDurations); }

std::string ApproximateSize(uint64_t bytes) {
  for (const Unit& unit : kSizes) {
    if (unit.factor == 1) break;
    if (bytes < unit.factor) continue;
    return StrFormat("%.1f %s", static_cast<double>(bytes) / static_cast<double>(unit.factor),
                     unit.name);
  }
  return StrFormat("%d B", bytes);
}

}  // namespace terse
