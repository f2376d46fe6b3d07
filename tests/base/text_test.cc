// Text, and the sizes, durations, times and bytes that are read from it.
#include "terse/base/text.h"

#include <array>
#include <random>
#include <string>
#include <vector>

#include <catch2/catch.hpp>

#include "terse/base/bytes.h"
#include "terse/base/clock.h"
#include "terse/base/units.h"

namespace terse {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;

TEST_CASE("Only well-formed UTF-8 is counted", "[base][text]") {
  CHECK(CountCodePoints("") == 0U);
  CHECK(CountCodePoints("a\0é메🎈"s) == 5U);
  for (const char* bad : {"\x80", "a\xc3", "\xc0\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80"}) {
    CHECK_FALSE(CountCodePoints(bad));
  }
}

TEST_CASE("Text is trimmed, split, compared and parsed", "[base][text]") {
  CHECK(Trim(" \t a b\r\n") == "a b");
  CHECK(Split(",a,,b", ',') == std::vector<std::string_view>{"", "a", "", "b"});
  CHECK(EqualsIgnoringCase("KiB", "kib"));
  CHECK_FALSE(EqualsIgnoringCase("Ki", "kib"));
  CHECK(ParseUnsigned("18446744073709551615") == UINT64_MAX);
  for (const char* bad : {"", "18446744073709551616", "-1", "+1", " 1", "1 ", "0x1", "1.0"}) {
    CHECK_FALSE(ParseUnsigned(bad));
  }
  constexpr auto kWords = std::to_array<std::string_view>({"listen", "threads", "title"});
  CHECK(Nearest("thraeds", kWords) == "threads");
  CHECK(Nearest("titel", kWords) == "title");
}

TEST_CASE("Percent-encoding round-trips, and a stray % stands for itself", "[base][text]") {
  const auto decoded = [](std::string_view text) {
    std::string out;
    AppendPercentDecoded(out, text);
    return out;
  };
  CHECK(PercentEncode("a-b/c é", "/") == "a-b/c%20%C3%A9");
  CHECK(decoded("%c3%A9+%2541") == "é+%41");
  for (const char* stray : {"%", "100%", "%4", "%4g", "%-1", "%%"}) CHECK(decoded(stray) == stray);
  std::string bytes;
  for (int byte = 0; byte < 256; ++byte) bytes += static_cast<char>(byte);
  CHECK(decoded(PercentEncode(bytes)) == bytes);
}

TEST_CASE("Echoed text cannot disturb a terminal or fill a message", "[base][text]") {
  CHECK(Printable("é\n\x1b[2J\xff\u2028🎈") == "é\\n\\u001b[2J\\xff\\u2028🎈");
  const std::string most = std::string(59, 'a') + "é";
  CHECK(Quote(most) == '"' + most + '"');
  CHECK(Quote(most + 'b') == '"' + most + "...\"");
}

TEST_CASE("Sizes are read and written as people write them", "[base][units]") {
  CHECK(ParseSize("4096") == 4096U);
  CHECK(ParseSize("256MiB") == 256 * kMiB);
  CHECK(ParseSize("2g") == 2 * kGiB);
  CHECK(ParseSize(" 1.5 gb ") == 1'500'000'000U);
  for (const char* bad : {"", "MiB", "-1", "1e3", "1 MiB x", "1PiB", "inf", "nan", "99999999T"}) {
    CAPTURE(bad);
    CHECK_FALSE(ParseSize(bad));
  }
  CHECK(FormatSize(0) == "0");
  CHECK(FormatSize(1'536 * kMiB) == "1536MiB");
  CHECK(FormatSize(1'000) == "1000B");
  CHECK(ApproximateSize(1'536 * kMiB) == "1.5 GiB");
  CHECK(ApproximateSize(1'023) == "1023 B");
}

TEST_CASE("A duration needs a unit, unless it is zero", "[base][units]") {
  CHECK(ParseDuration("0") == 0ms);
  CHECK(ParseDuration("250ms") == 250ms);
  CHECK(ParseDuration("1.5h") == 90min);
  CHECK(ParseDuration("7d") == 168h);
  for (const char* bad : {"", "30", "s", "-1s", "1h30m", "1w"}) CHECK_FALSE(ParseDuration(bad));
  CHECK(FormatDuration(90min) == "90m");
  CHECK(FormatDuration(48h) == "2d");
  CHECK(FormatDuration(1'001ms) == "1001ms");
}

TEST_CASE("A time needs an offset, and is written in UTC", "[base][time]") {
  const auto normal = [](const char* text) { return FormatTime(ParseTime(text).value()); };
  CHECK(normal("2031-05-01T12:00:00+05:30") == "2031-05-01T06:30:00Z");
  CHECK(normal("2032-02-29T23:59:59.0079-01:00") == "2032-03-01T00:59:59.007Z");
  CHECK(normal("1970-01-01T00:00:00Z") == "1970-01-01T00:00:00Z");
  CHECK(normal("9999-12-31T23:59:59.999Z") == "9999-12-31T23:59:59.999Z");
  for (const char* bad :
       {"", "2031-05-01", "2031-05-01T12:00:00", "2031-02-29T00:00:00Z", "2031-05-01T24:00:00Z",
        "1969-12-31T23:59:59.9999Z", "9999-12-31T23:59:59-01:00", "infinite-future"}) {
    CAPTURE(bad);
    CHECK_FALSE(ParseTime(bad));
  }
  std::mt19937_64 random(1);
  for (int round = 0; round < 1'000; ++round) {
    const Time time = FromUnixMillis(random() % 253'402'300'800'000);
    REQUIRE(ParseTime(FormatTime(time)) == time);
  }
}

TEST_CASE("Encoded numbers round-trip, and fixed ones sort by value", "[base][bytes]") {
  for (int bit = 0; bit < 64; ++bit) {
    const uint64_t value = uint64_t{1} << bit;
    CHECK(Fixed64(value - 1) < Fixed64(value));
    const std::string bytes = Varint(value) + Varint(value - 1) + Fixed64(value);
    ByteReader in(bytes);
    CHECK(std::array{in.Varint(), in.Varint(), in.Fixed64()} ==
          std::array{value, value - 1, value});
    CHECK((in.ok() && in.empty()));
  }
  for (const std::string& bad : {""s, "\x80"s, "\x03xy"s, std::string(11, '\xff')}) {
    ByteReader in(bad);
    CHECK(in.Sized().empty());
    CHECK_FALSE(in.ok());
  }
}

}  // namespace
}  // namespace terse
