// Time: the clock that everything is handed, and RFC 3339.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace terse {

using Duration = std::chrono::milliseconds;
using Time = std::chrono::sys_time<Duration>;

inline uint64_t UnixMillis(Time time) { return time.time_since_epoch().count(); }
inline Time FromUnixMillis(uint64_t milliseconds) { return Time(Duration(milliseconds)); }

// Safe to call from any thread.
class Clock {
 public:
  virtual ~Clock() = default;
  // Calendar time, which may jump.
  virtual Time Now() const = 0;
  // Time since an arbitrary start, which never jumps: for deadlines.
  virtual Duration Elapsed() const = 0;
};

class SystemClock final : public Clock {
 public:
  Time Now() const override;
  Duration Elapsed() const override;
};

// Needs an offset. Accepts the years 1970 to 9999 in UTC, and drops digits below a millisecond.
std::optional<Time> ParseTime(std::string_view text);
// In UTC, with milliseconds only where there are any.
void AppendTime(std::string& out, Time time);
std::string FormatTime(Time time);

}  // namespace terse
