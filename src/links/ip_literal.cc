#include "links/ip_literal.h"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <vector>

#include <absl/strings/ascii.h>

#include "terse/base/status.h"
#include "terse/base/text.h"

namespace terse::links {
namespace {

// Hexadecimal after "0x", which alone means zero, and octal after "0".
std::optional<uint32_t> ParseIpv4Number(std::string_view text) {
  if (text == "0x") return 0;
  int base = text.starts_with('0') ? 8 : 10;
  if (text.starts_with("0x")) {
    base = 16;
    text.remove_prefix(2);
  }
  uint32_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return value;
}

}  // namespace

bool EndsInNumber(std::string_view name) {
  const std::string_view last = name.substr(name.rfind('.') + 1);
  if (last.starts_with("0x")) return std::ranges::all_of(last.substr(2), absl::ascii_isxdigit);
  return !last.empty() && std::ranges::all_of(last, absl::ascii_isdigit);
}

std::optional<std::string> CanonicalIpv4(std::string_view name) {
  const std::vector<std::string_view> parts = Split(name, '.');
  if (parts.size() > 4) return std::nullopt;
  uint64_t address = 0;
  for (size_t i = 0; i < parts.size(); ++i) {
    const size_t bits = i + 1 < parts.size() ? 8 : 32 - 8 * i;  // The last part fills the rest.
    const std::optional<uint32_t> number = ParseIpv4Number(parts[i]);
    if (!number || uint64_t{*number} >> bits != 0) return std::nullopt;
    address = address << bits | *number;
  }
  return StrFormat("%d.%d.%d.%d", address >> 24, address >> 16 & 0xFF, address >> 8 & 0xFF,
                   address & 0xFF);
}

std::optional<std::string> CanonicalIpv6(std::string_view text) {
  if (!text.starts_with('[') || !text.ends_with(']')) return std::nullopt;
  const std::string inside(text.substr(1, text.size() - 2));
  std::array<uint8_t, 16> bytes{};
  if (inet_pton(AF_INET6, inside.c_str(), bytes.data()) != 1) return std::nullopt;

  std::array<char, INET6_ADDRSTRLEN> buffer{};
  const std::string_view printed = inet_ntop(AF_INET6, bytes.data(), buffer.data(), buffer.size());
  if (printed.find('.') == std::string_view::npos) return StrFormat("[%s]", printed);
  // inet_ntop prints an embedded IPv4 address in decimal; browsers do not.
  return StrFormat("[%s:%x:%x]", printed.substr(0, printed.rfind(':')), bytes[12] << 8 | bytes[13],
                   bytes[14] << 8 | bytes[15]);
}

}  // namespace terse::links
