#include "terse/base/zone.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <span>
#include <string>
#include <vector>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_join.h>
#include <catch2/catch.hpp>

#include "base/zone_data.h"
#include "support/temp_dir.h"

namespace terse {
namespace {

using namespace std::chrono_literals;

Time At(std::string_view text) { return ParseTime(text).value(); }
absl::Time AbslTime(Time time) { return absl::FromUnixMillis(time.time_since_epoch().count()); }

std::string Starts(const char* name, Interval interval, const char* from, const char* to) {
  const Zone zone = Zone::Named(name).value();
  const std::vector<Time> starts = zone.Starts(interval, At(from), At(to), 100).value();
  return absl::StrJoin(starts, " ", [&](std::string* out, Time t) { *out += zone.Format(t); });
}

TEST_CASE("Every zone loads where the system has none", "[zone]") {
  const testing::TempDir empty;
  setenv("TZDIR", empty.path().c_str(), 1);
  const absl::Cleanup restore = [] { unsetenv("TZDIR"); };
  CHECK(ZoneNames().size() > 500);
  for (const std::string_view name : ZoneNames()) REQUIRE(Zone::Named(name).value().name() == name);
}

TEST_CASE("A zone's name is matched in any case, and is never a path", "[zone]") {
  CHECK(Zone().name() == "UTC");
  CHECK(Zone::Named("america/CHICAGO").value().name() == "America/Chicago");
  CHECK(Zone::Named("Asia/Calcutta").ok());
  for (const char* name : {"", "localtime", "/usr/share/zoneinfo/UTC", "../zoneinfo/UTC",
                           "file:UTC", "posix/UTC", "tzdata.zi", "Fixed/UTC+01:00:00", "America"}) {
    CAPTURE(name);
    CHECK_FALSE(Zone::Named(name).ok());
  }
  for (const char* name : {"America/Chicgo", "chicago"}) {
    CHECK(MessageOf(Zone::Named(name).status()).ends_with("did you mean America/Chicago?"));
  }
}

TEST_CASE("Hours follow the local clocks", "[zone]") {
  const auto hours = [](const char* zone, const char* from, const char* to) {
    return Starts(zone, Interval::kHour, from, to);
  };
  CHECK(hours("Asia/Kathmandu", "2024-05-02T00:00:00Z", "2024-05-02T01:00:00Z") ==
        "2024-05-02T05:00:00+05:45 2024-05-02T06:00:00+05:45");
  CHECK(hours("America/Chicago", "2024-03-10T07:00:00Z", "2024-03-10T09:00:00Z") ==
        "2024-03-10T01:00:00-06:00 2024-03-10T03:00:00-05:00");
  CHECK(hours("America/Chicago", "2024-11-03T06:00:00Z", "2024-11-03T08:00:00Z") ==
        "2024-11-03T01:00:00-05:00 2024-11-03T01:00:00-06:00");
  CHECK(hours("Australia/Lord_Howe", "2024-04-06T14:00:00Z", "2024-04-06T16:00:00Z") ==
        "2024-04-07T01:00:00+11:00 2024-04-07T01:30:00+10:30 2024-04-07T02:00:00+10:30");
  CHECK(hours("Australia/Lord_Howe", "2024-10-05T15:45:00.5Z", "2024-10-05T16:30:00Z") ==
        "2024-10-06T02:30:00+11:00 2024-10-06T03:00:00+11:00");
}

TEST_CASE("Days and months begin at their first local moment", "[zone]") {
  const auto dates = [](const char* zone, const char* from, const char* to) {
    return Starts(zone, Interval::kDay, from, to);
  };
  CHECK(dates("America/Chicago", "2031-05-02T02:00:00Z", "2031-05-02T03:00:00Z") ==
        "2031-05-01T00:00:00-05:00");
  // Midnight is skipped; it is repeated; the clocks go back over it; a whole day is skipped.
  CHECK(dates("America/Santiago", "2024-09-07T12:00:00Z", "2024-09-08T12:00:00Z") ==
        "2024-09-07T00:00:00-04:00 2024-09-08T01:00:00-03:00");
  CHECK(dates("America/Havana", "2024-11-03T05:30:00Z", "2024-11-04T12:00:00Z") ==
        "2024-11-03T00:00:00-04:00 2024-11-04T00:00:00-05:00");
  CHECK(dates("America/St_Johns", "2010-11-07T03:00:00Z", "2010-11-07T12:00:00Z") ==
        "2010-11-07T00:00:00-02:30");
  CHECK(dates("Pacific/Apia", "2011-12-29T12:00:00Z", "2011-12-30T12:00:00Z") ==
        "2011-12-29T00:00:00-10:00 2011-12-31T00:00:00+14:00");
  CHECK(Starts("Europe/London", Interval::kMonth, "2024-03-15T00:00:00Z", "2024-04-30T23:00:00Z") ==
        "2024-03-01T00:00:00Z 2024-04-01T00:00:00+01:00");
}

TEST_CASE("Starts keeps to its range and its limit", "[zone]") {
  const Time from = At("2024-01-01T00:00:00Z");
  CHECK(Zone().Starts(Interval::kHour, from, from + 3h, 3).value().size() == 3);
  CHECK_FALSE(Zone().Starts(Interval::kHour, from, from + 3h + 1ms, 3));
  CHECK_FALSE(Zone().Starts(Interval::kMonth, from, Time::max(), 1000));
  CHECK(Zone().Starts(Interval::kDay, from + 1h, from + 1h, 0).value().empty());
}

TEST_CASE("A date is read strictly, and begins in the zone", "[zone]") {
  const Zone zone = Zone::Named("America/Santiago").value();
  CHECK(zone.StartOfDate("2024-09-08") == At("2024-09-08T04:00:00Z"));
  CHECK(zone.StartOfDate("2024-09-08", 1) == At("2024-09-09T03:00:00Z"));
  CHECK(zone.StartOfDate("2024-03-01", -1) == At("2024-02-29T03:00:00Z"));
  for (const char* date : {"", "2024-9-8", " 2024-9-08", "2023-02-29", "2024-13-01", "1969-12-31",
                           "2024-09-08T00:00:00Z", "yesterday!"}) {
    CAPTURE(date);
    CHECK_FALSE(zone.StartOfDate(date));
  }
}

TEST_CASE("A formatted time is the same moment", "[zone]") {
  const Time time = At("1971-06-01T12:00:00.250Z");
  CHECK(Zone().Format(time) == "1971-06-01T12:00:00.250Z");
  CHECK(Zone::Named("Africa/Monrovia")->Format(time) == "1971-06-01T11:16:00.250-00:44");
  for (const std::string_view name : ZoneNames()) {
    REQUIRE(At(Zone::Named(name)->Format(time)) == time);
  }
}

// The starts in (from, to), found by reading the clocks each quarter of an hour. Since 2012, every
// offset and every change has been on a quarter.
std::vector<Time> ObservedStarts(absl::TimeZone zone, Interval interval, Time from, Time to) {
  std::vector<Time> starts;
  absl::TimeZone::CivilInfo before = zone.At(AbslTime(from));
  for (Time time = from + 15min; time < to; time += 15min) {
    const absl::TimeZone::CivilInfo now = zone.At(AbslTime(time));
    const bool hour = now.cs.minute() == 0 || now.offset != before.offset;
    const bool day = absl::CivilDay(now.cs) > absl::CivilDay(before.cs);
    const bool month = day && now.cs.day() == 1;
    if (std::array{hour, day, month}[static_cast<size_t>(interval)]) starts.push_back(time);
    before = now;
  }
  return starts;
}

void CheckStartsAround(const Zone& zone, absl::TimeZone clocks, Time moment) {
  const Time from = moment - 26h - 15min;
  const Time to = moment + 26h;
  for (const Interval interval : {Interval::kHour, Interval::kDay, Interval::kMonth}) {
    CAPTURE(zone.name(), FormatTime(moment), interval);
    const std::vector<Time> starts = zone.Starts(interval, from, to, 100).value();
    REQUIRE(starts.at(0) <= from);
    REQUIRE(std::ranges::equal(std::span(starts).subspan(1),
                               ObservedStarts(clocks, interval, from, to)));
    const Time probe = moment + 10min + 1ms;
    REQUIRE(zone.Starts(interval, probe, probe + 1ms, 1) ==
            std::vector{*std::prev(std::ranges::upper_bound(starts, probe))});
  }
}

TEST_CASE("Starts agree with the civil times of every zone", "[zone]") {
  for (const std::string_view name : ZoneNames()) {
    const Zone zone = Zone::Named(name).value();
    absl::TimeZone clocks;
    REQUIRE(absl::LoadTimeZone(zone.name(), &clocks));
    CheckStartsAround(zone, clocks, At("2031-01-01T00:00:00Z"));
    // The clocks' next change after each of these; the last comes from the zone's standing rule.
    for (const char* after : {"2016-01-01T00:00:00Z", "2024-01-01T00:00:00Z",
                              "2024-07-01T00:00:00Z", "2100-07-01T00:00:00Z"}) {
      absl::TimeZone::CivilTransition change;
      if (!clocks.NextTransition(AbslTime(At(after)), &change)) continue;
      const absl::Time moment = clocks.At(change.to).trans;
      CheckStartsAround(zone, clocks, FromUnixMillis(absl::ToUnixMillis(moment)));
    }
  }
}

}  // namespace
}  // namespace terse
