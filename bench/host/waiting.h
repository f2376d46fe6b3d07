// Time, Ctrl-C and progress messages. Every long loop calls CheckInterrupt, so that a signal
// becomes an ordinary error and destructors stop the servers and remove their files.
#pragma once

#include <chrono>
#include <functional>
#include <string_view>

#include "terse/base/status.h"

namespace terse::bench {

using SteadyClock = std::chrono::steady_clock;
using Instant = SteadyClock::time_point;
using Nanos = std::chrono::nanoseconds;
using std::chrono_literals::operator""us;   // NOLINT(misc-unused-using-decls)
using std::chrono_literals::operator""ms;   // NOLINT(misc-unused-using-decls)
using std::chrono_literals::operator""s;    // NOLINT(misc-unused-using-decls)
using std::chrono_literals::operator""min;  // NOLINT(misc-unused-using-decls)

inline double InSeconds(Nanos time) { return std::chrono::duration<double>(time).count(); }
inline double InMillis(Nanos time) { return InSeconds(time) * 1e3; }
inline double InMicros(Nanos time) { return InSeconds(time) * 1e6; }
inline Nanos FromSeconds(double seconds) { return Nanos(static_cast<int64_t>(seconds * 1e9)); }

void CatchInterrupts();
// An error from the first SIGINT, SIGTERM or SIGHUP on.
Status CheckInterrupt();

// Asks `done` every `interval` until it says yes or fails, or `patience` runs out.
Status WaitFor(std::string_view what, Nanos patience, Nanos interval,
               const std::function<StatusOr<bool>()>& done);

// Writes one line to stderr, after the seconds since the first such line.
void Progress(std::string_view line);

}  // namespace terse::bench
