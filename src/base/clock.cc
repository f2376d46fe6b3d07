#include "terse/base/clock.h"

#include <absl/time/time.h>

#include "terse/base/status.h"

namespace terse {

namespace chrono = std::chrono;

Time SystemClock::Now() const { return chrono::floor<Duration>(chrono::system_clock::now()); }

Duration SystemClock::Elapsed() const {
  return chrono::floor<Duration>(chrono::steady_clock::now().time_since_epoch());
}

std::optional<Time> ParseTime(std::string_view text) {
  constexpr Time kEnd = chrono::sys_days(chrono::year(10'000) / 1 / 1);
  absl::Time parsed;
  if (!absl::ParseTime(absl::RFC3339_full, ToAbsl(text), &parsed, nullptr)) return std::nullopt;
  const Time time{Duration(absl::ToUnixMillis(parsed))};
  if (time < Time() || time >= kEnd) return std::nullopt;
  return time;
}

// Every link in a reply has two times, and absl::FormatTime costs more than the rest of the link.
void AppendTime(std::string& out, Time time) {
  const auto day = chrono::floor<chrono::days>(time);
  const chrono::year_month_day date(day);
  const chrono::hh_mm_ss clock(time - day);
  const auto digits = [&out](char before, int64_t value, int64_t unit) {
    if (before != '\0') out += before;
    for (; unit > 0; unit /= 10) out += static_cast<char>('0' + (value / unit % 10));
  };
  digits('\0', static_cast<int>(date.year()), 1000);
  digits('-', static_cast<unsigned>(date.month()), 10);
  digits('-', static_cast<unsigned>(date.day()), 10);
  digits('T', clock.hours().count(), 10);
  digits(':', clock.minutes().count(), 10);
  digits(':', clock.seconds().count(), 10);
  if (clock.subseconds().count() != 0) digits('.', clock.subseconds().count(), 100);
  out += 'Z';
}

std::string FormatTime(Time time) {
  std::string out;
  AppendTime(out, time);
  return out;
}

}  // namespace terse
