// Sizes and durations as people write them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "terse/base/clock.h"

namespace terse {

inline constexpr uint64_t kKiB = 1024;
inline constexpr uint64_t kMiB = 1024 * kKiB;
inline constexpr uint64_t kGiB = 1024 * kMiB;
inline constexpr uint64_t kTiB = 1024 * kGiB;

// "256MiB", "1.5 gb", "4096". KB, MB, GB and TB are powers of 1,000; K, M, G and T of 1,024.
std::optional<uint64_t> ParseSize(std::string_view text);
// "250ms", "30s", "5m", "1.5h", "7d". Only zero may go without a unit.
std::optional<Duration> ParseDuration(std::string_view text);

// Exact, in the largest unit that divides the value.
std::string FormatSize(uint64_t bytes);
std::string FormatDuration(Duration duration);
// Rounded, for people.
std::string ApproximateSize(uint64_t bytes);

}  // namespace terse
