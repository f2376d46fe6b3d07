#include "terse/base/text.h"

#include <algorithm>
#include <charconv>
#include <numeric>

#include <absl/strings/ascii.h>
#include <utf8proc.h>

#include "terse/base/status.h"

namespace terse {
namespace {

constexpr size_t kMaxQuotedCodePoints = 60;

// C0 and C1 controls, and the characters that reorder or break a displayed line.
bool DisturbsDisplay(char32_t c) {
  return c < 0x20 || (c >= 0x7F && c < 0xA0) || (c >= 0x2028 && c <= 0x202E) ||
         (c >= 0x2066 && c <= 0x2069);
}

// Moves one code point, or one bad byte, from `text` to `out`.
void MovePrintable(std::string_view& text, std::string& out) {
  const std::string_view before = text;
  const std::optional<char32_t> c = TakeCodePoint(text);
  if (!c) {
    out += StrFormat("\\x%02x", static_cast<uint8_t>(text.front()));
    text.remove_prefix(1);
  } else if (*c == '\n') {
    out += "\\n";
  } else if (DisturbsDisplay(*c)) {
    out += StrFormat("\\u%04x", static_cast<uint32_t>(*c));
  } else {
    out += before.substr(0, before.size() - text.size());
  }
}

size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char from : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const size_t replace = diagonal + (from == b[j] ? 0 : 1);
      diagonal = std::exchange(row[j + 1], std::min({replace, row[j] + 1, row[j + 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::optional<char32_t> TakeCodePoint(std::string_view& text) {
  utf8proc_int32_t code_point = 0;
  const utf8proc_ssize_t length =
      utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                       static_cast<utf8proc_ssize_t>(text.size()), &code_point);
  if (length <= 0) return std::nullopt;
  text.remove_prefix(length);
  return code_point;
}

std::optional<size_t> CountCodePoints(std::string_view text) {
  if (IsAscii(text)) return text.size();
  size_t count = 0;
  for (; !text.empty(); ++count) {
    if (!TakeCodePoint(text)) return std::nullopt;
  }
  return count;
}

bool IsAscii(std::string_view text) {
  uint8_t bits = 0;  // No early exit, so that the loop is vectorised.
  for (const char c : text) bits |= static_cast<uint8_t>(c);
  return bits < 0x80;
}

std::string_view Trim(std::string_view text) {
  const absl::string_view trimmed = absl::StripAsciiWhitespace(ToAbsl(text));
  return {trimmed.data(), trimmed.size()};
}

std::vector<std::string_view> Split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::optional<uint64_t> ParseUnsigned(std::string_view text) {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return value;
}

void AppendPercentDecoded(std::string& out, std::string_view text) {
  for (const char* at = text.begin(); at != text.end(); ++at) {
    uint8_t byte = 0;
    if (*at == '%' && text.end() - at > 2 &&
        std::from_chars(at + 1, at + 3, byte, 16).ptr == at + 3) {
      out += static_cast<char>(byte);
      at += 2;
    } else {
      out += *at;
    }
  }
}

std::string PercentEncode(std::string_view text, std::string_view keep) {
  std::string out;
  for (const char c : text) {
    if (absl::ascii_isalnum(c) || c == '-' || c == '.' || c == '_' || c == '~' ||
        keep.find(c) != std::string_view::npos) {
      out += c;
    } else {
      out += StrFormat("%%%02X", static_cast<uint8_t>(c));
    }
  }
  return out;
}

std::string Printable(std::string_view text) {
  std::string out;
  while (!text.empty()) MovePrintable(text, out);
  return out;
}

std::string Quote(std::string_view text) {
  std::string out = "\"";
  for (size_t i = 0; i < kMaxQuotedCodePoints && !text.empty(); ++i) MovePrintable(text, out);
  return out + (text.empty() ? "\"" : "...\"");
}

std::string_view Nearest(std::string_view word, std::span<const std::string_view> candidates) {
  word = word.substr(0, kMaxQuotedCodePoints);
  return *std::ranges::min_element(
      candidates, {}, [word](std::string_view other) { return EditDistance(word, other); });
}

}  // namespace terse
