// libFuzzer target for sizes, durations and times.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string>
#include <string_view>

#include "terse/base/bytes.h"
#include "terse/base/clock.h"
#include "terse/base/units.h"

namespace terse {
namespace {

void Require(bool holds, std::string_view promise) {
  if (holds) return;
  std::cerr << "This does not hold: " << promise << '\n';
  std::abort();
}

void CheckText(const std::string& text) {
  if (const auto size = ParseSize(text)) {
    Require(ParseSize(FormatSize(*size)) == size, "a size survives formatting");
  }
  if (const auto duration = ParseDuration(text)) {
    Require(*duration >= Duration::zero(), "a duration is not negative");
    Require(ParseDuration(FormatDuration(*duration)) == duration, "a duration survives formatting");
  }
  // The affixes take the fuzzer into each part of a time without a seed corpus.
  for (const std::string& time_text :
       {text, text + "-12-31T23:59:59Z", "2031-" + text + ":00Z", "1970-01-01T00:00:" + text}) {
    if (const auto time = ParseTime(time_text)) {
      Require(ParseTime(FormatTime(*time)) == time, "a time survives formatting");
    }
  }
}

void CheckNumber(uint64_t number) {
  const uint64_t size = number % (uint64_t{1} << 53);
  Require(ParseSize(FormatSize(size)) == size, "a formatted size is exact");
  const Duration duration(size);
  Require(ParseDuration(FormatDuration(duration)) == duration, "a formatted duration is exact");
  const Time time = FromUnixMillis(number % 253'402'300'800'000);  // Before the year 10000.
  Require(ParseTime(FormatTime(time)) == time, "a formatted time is exact");
}

}  // namespace
}  // namespace terse

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string text(reinterpret_cast<const char*>(data), size);
  terse::CheckText(text);
  terse::CheckNumber(terse::ByteReader(text).Fixed64());
  return 0;
}
