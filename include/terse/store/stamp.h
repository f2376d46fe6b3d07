// The hybrid logical clock that orders edits and names records.
#pragma once

#include <algorithm>
#include <cstdint>

#include "terse/base/clock.h"

namespace terse::store {

// 44 bits of Unix milliseconds, a 16-bit counter, and the 4-bit slot of the node that issued it.
// No two stamps are equal, so a stamp also serves as the id of the record created with it.
using Stamp = uint64_t;

inline constexpr int kSlotBits = 4;
inline constexpr int kCounterBits = 16;
inline constexpr uint8_t kSlots = 1 << kSlotBits;

// A stamp further ahead of this node's clock does not move it, so one wrong clock cannot spread.
inline constexpr Duration kMaxClockLead = std::chrono::seconds(10);

inline uint8_t IssuerOf(Stamp stamp) { return stamp % kSlots; }
inline Time TimeOf(Stamp stamp) { return FromUnixMillis(stamp >> (kSlotBits + kCounterBits)); }

// Issues rising stamps, however the wall clock moves. For one thread at a time.
class StampClock {
 public:
  // `salt` chooses where each millisecond's counter starts, and how far it goes past a stamp that
  // it observes. So a restored node whose clock is behind is unlikely to issue a stamp that it has
  // lost.
  StampClock(uint8_t slot, uint64_t salt)
      : slot_(slot), first_count_(salt >> (65 - kCounterBits)) {}

  Stamp Next(Time now) {
    const uint64_t ticks =
        std::max((latest_ >> kSlotBits) + 1, (UnixMillis(now) << kCounterBits) | first_count_);
    return latest_ = (ticks << kSlotBits) | slot_;
  }

  // Greater than `earlier` too, however far ahead that is. It is not fit for an id.
  Stamp NextAfter(Stamp earlier, Time now) {
    return std::max(Next(now), (((earlier >> kSlotBits) + 1) << kSlotBits) | slot_);
  }

  // Makes every later stamp greater than `seen`.
  void Observe(Stamp seen) {
    if (seen > latest_) latest_ = seen + ((first_count_ / 2) << kSlotBits);
  }
  Stamp latest() const { return latest_; }

 private:
  uint8_t slot_;
  uint64_t first_count_;
  Stamp latest_ = 0;
};

}  // namespace terse::store
