#include "terse/base/zone.h"

#include <algorithm>
#include <cstdlib>

#include <absl/time/civil_time.h>

#include "base/zone_data.h"
#include "terse/base/text.h"

namespace terse {
namespace {

absl::Time ToAbslTime(Time time) { return absl::FromUnixMillis(time.time_since_epoch().count()); }
Time FromAbslTime(absl::Time time) { return Time(Duration(absl::ToUnixMillis(time))); }

// The first moment at which the clocks show `civil` or later.
absl::Time FirstMoment(absl::TimeZone zone, absl::CivilSecond civil) {
  const absl::TimeZone::TimeInfo info = zone.At(civil);
  return info.kind == absl::TimeZone::TimeInfo::SKIPPED ? info.trans : info.pre;
}

// The second in (before, after] from which the offset of `after` holds. Abseil's own list of
// transitions ends after some centuries, though its offsets go on.
absl::Time OffsetChange(absl::TimeZone zone, absl::Time before, absl::Time after) {
  const int offset = zone.At(after).offset;
  while (after - before > absl::Seconds(1)) {
    const absl::Time middle = before + absl::Floor((after - before) / 2, absl::Seconds(1));
    (zone.At(middle).offset == offset ? after : before) = middle;
  }
  return after;
}

absl::Duration PastTheHour(const absl::TimeZone::CivilInfo& local) {
  return absl::Seconds(local.cs - absl::CivilSecond(absl::CivilHour(local.cs))) + local.subsecond;
}

// An hour begins whenever the clocks show a full hour, and whenever they are changed.
class Hours {
 public:
  Hours(absl::TimeZone zone, absl::Time within) : zone_(zone) {
    const absl::TimeZone::CivilInfo local = zone.At(within);
    start_ = within - PastTheHour(local);
    if (zone.At(start_).offset != local.offset) {
      start_ = OffsetChange(zone, start_, within - local.subsecond);
    }
  }

  absl::Time start() const { return start_; }

  void Advance() {
    const absl::TimeZone::CivilInfo local = zone_.At(start_);
    const absl::Time full = start_ - PastTheHour(local) + absl::Hours(1);
    start_ = zone_.At(full).offset == local.offset ? full : OffsetChange(zone_, start_, full);
  }

 private:
  absl::TimeZone zone_;
  absl::Time start_;
};

// Days or months. Each begins once, even if the clocks then go back over midnight.
template <typename Civil>
class Dates {
 public:
  Dates(absl::TimeZone zone, absl::Time within) : zone_(zone), date_(zone.At(within).cs) {
    while (FirstMoment(zone_, date_ + 1) <= within) ++date_;
    start_ = FirstMoment(zone_, date_);
  }

  absl::Time start() const { return start_; }

  void Advance() {
    // A day that the zone skipped has the same start as the next.
    const absl::Time previous = start_;
    while (start_ == previous) start_ = FirstMoment(zone_, ++date_);
  }

 private:
  absl::TimeZone zone_;
  Civil date_;
  absl::Time start_;
};

template <typename Periods>
std::optional<std::vector<Time>> StartsOf(absl::TimeZone zone, Time from, Time to, size_t limit) {
  std::vector<Time> starts;
  if (from >= to) return starts;
  for (Periods at(zone, ToAbslTime(from)); at.start() < ToAbslTime(to); at.Advance()) {
    if (starts.size() == limit) return std::nullopt;
    starts.push_back(FromAbslTime(at.start()));
  }
  return starts;
}

// People often give the city alone.
std::string_view SuggestZone(std::string_view name) {
  const auto city = std::ranges::find_if(ZoneNames(), [name](std::string_view known) {
    return EqualsIgnoringCase(known.substr(known.rfind('/') + 1), name);
  });
  return city != ZoneNames().end() ? *city : Nearest(name, ZoneNames());
}

}  // namespace

StatusOr<Zone> Zone::Named(std::string_view name) {
  const auto known = std::ranges::find_if(
      ZoneNames(), [name](std::string_view other) { return EqualsIgnoringCase(other, name); });
  if (known == ZoneNames().end()) {
    return Invalid(
        StrFormat("%s is not an IANA time zone; did you mean %s?", Quote(name), SuggestZone(name)));
  }
  Zone zone;
  zone.name_ = *known;
  if (!absl::LoadTimeZone(zone.name_, &zone.zone_)) {
    return Corrupt("the rules of the time zone " + zone.name_ + " cannot be read");
  }
  return zone;
}

std::optional<std::vector<Time>> Zone::Starts(Interval interval, Time from, Time to,
                                              size_t limit) const {
  if (interval == Interval::kHour) return StartsOf<Hours>(zone_, from, to, limit);
  if (interval == Interval::kDay) return StartsOf<Dates<absl::CivilDay>>(zone_, from, to, limit);
  return StartsOf<Dates<absl::CivilMonth>>(zone_, from, to, limit);
}

std::optional<Time> Zone::StartOfDate(std::string_view date, int days_after) const {
  absl::CivilDay day;
  // Abseil also takes "2031-5-2" and spaces, which do not come back the same.
  if (date.size() != sizeof "YYYY-MM-DD" - 1 || !absl::ParseCivilTime(ToAbsl(date), &day) ||
      day.year() < 1970 || absl::FormatCivilTime(day) != date) {
    return std::nullopt;
  }
  return FromAbslTime(FirstMoment(zone_, day + days_after));
}

std::string Zone::Format(Time time) const {
  // RFC 3339 has no seconds in an offset. Dropping them from both parts keeps the moment exact.
  const int minutes = zone_.At(ToAbslTime(time)).offset / 60;
  std::string text = FormatTime(time + std::chrono::minutes(minutes));
  if (minutes == 0) return text;
  text.back() = minutes < 0 ? '-' : '+';
  return text + StrFormat("%02d:%02d", std::abs(minutes) / 60, std::abs(minutes) % 60);
}

}  // namespace terse
