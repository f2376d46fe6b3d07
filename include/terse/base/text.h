// Small operations on UTF-8 and ASCII text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <absl/strings/match.h>

namespace terse {

// Removes the first code point from `text`. Nothing if `text` is empty or starts with bad UTF-8.
std::optional<char32_t> TakeCodePoint(std::string_view& text);
// The number of code points, or nothing if `text` is not UTF-8.
std::optional<size_t> CountCodePoints(std::string_view text);
bool IsAscii(std::string_view text);

inline bool EqualsIgnoringCase(std::string_view a, std::string_view b) {
  return a.size() == b.size() && absl::EqualsIgnoreCase({a.data(), a.size()}, {b.data(), b.size()});
}
std::string_view Trim(std::string_view text);
std::vector<std::string_view> Split(std::string_view text, char separator);
// Decimal digits and nothing else.
std::optional<uint64_t> ParseUnsigned(std::string_view text);

// Appends `text` with each %XX decoded. A stray % stands for itself, as it does in browsers.
void AppendPercentDecoded(std::string& out, std::string_view text);
// Encodes every byte but ASCII letters, digits, "-._~" and those in `keep`.
std::string PercentEncode(std::string_view text, std::string_view keep = {});

// `text` on one line, safe for a terminal or a log: control characters and bad UTF-8 are escaped.
std::string Printable(std::string_view text);
// Printable, cut to a readable length and in quotes, for echoing input in an error message.
std::string Quote(std::string_view text);
// The candidate with the fewest edits from `word`. `candidates` must not be empty.
std::string_view Nearest(std::string_view word, std::span<const std::string_view> candidates);

}  // namespace terse
