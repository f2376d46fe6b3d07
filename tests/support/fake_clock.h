#pragma once

#include <atomic>

#include "terse/base/clock.h"

namespace terse::testing {

// Stands still until a test moves it.
class FakeClock final : public Clock {
 public:
  Time Now() const override { return now_; }
  Duration Elapsed() const override { return elapsed_; }

  void Advance(Duration by) {
    now_ = now_.load() + by;
    elapsed_ = elapsed_.load() + by;
  }
  // Jumps the calendar only.
  void Set(Time now) { now_ = now; }

 private:
  std::atomic<Time> now_ = Time(std::chrono::sys_days(std::chrono::year(2031) / 1 / 1));
  std::atomic<Duration> elapsed_ = Duration::zero();
};

}  // namespace terse::testing
