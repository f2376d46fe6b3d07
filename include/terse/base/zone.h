// Calendars in the time zones of the IANA database, which the binary carries.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/time/time.h>

#include "terse/base/clock.h"
#include "terse/base/status.h"

namespace terse {

enum class Interval : uint8_t { kHour, kDay, kMonth };

class Zone {
 public:
  Zone() = default;  // UTC.
  // "America/Chicago", in any case. The error for an unknown name suggests the nearest.
  static StatusOr<Zone> Named(std::string_view name);
  const std::string& name() const { return name_; }

  // The start of each local hour, day or month that overlaps [from, to), in order; the first may
  // be before `from`. An hour that the clocks repeat is there twice. Nothing if there would be
  // more than `limit`.
  std::optional<std::vector<Time>> Starts(Interval interval, Time from, Time to,
                                          size_t limit) const;
  // When the local day that is `days_after` after "YYYY-MM-DD" begins.
  std::optional<Time> StartOfDate(std::string_view date, int days_after = 0) const;
  // RFC 3339 with the zone's offset, or Z where that is zero.
  std::string Format(Time time) const;

 private:
  std::string name_ = "UTC";
  absl::TimeZone zone_;
};

}  // namespace terse
