#include "terse/base/ip_address.h"

#include <arpa/inet.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "terse/base/text.h"

namespace terse {
namespace {

constexpr int kIpv4PrefixBits = 96;

// Removes a decimal number of up to three digits from `text`. A leading zero ends the number, since
// some read "010" as octal.
std::optional<uint8_t> TakeOctet(std::string_view& text) {
  unsigned value = 0;
  size_t length = 0;
  while (length < 3 && length < text.size() && text[length] >= '0' && text[length] <= '9') {
    value = (value * 10) + (text[length++] - '0');
    if (value == 0) break;
  }
  text.remove_prefix(length);
  if (length == 0 || value > 255) return std::nullopt;
  return value;
}

// Removes "a.b.c.d" from `text`.
std::optional<IpAddress> TakeIpv4(std::string_view& text) {
  uint32_t value = 0;
  for (int i = 0; i < 4; ++i) {
    if (i > 0 && !text.starts_with('.')) return std::nullopt;
    if (i > 0) text.remove_prefix(1);
    const std::optional<uint8_t> octet = TakeOctet(text);
    if (!octet) return std::nullopt;
    value = value << 8 | *octet;
  }
  const std::array<uint32_t, 4> words = {0, 0, htonl(0xFFFF), htonl(value)};
  return std::bit_cast<IpAddress>(words);
}

std::optional<IpAddress> ParseIpv4(std::string_view text) {
  const std::optional<IpAddress> address = TakeIpv4(text);
  return text.empty() ? address : std::nullopt;
}

std::optional<IpAddress> ParseIpv6(std::string_view text) {
  std::array<char, INET6_ADDRSTRLEN> terminated{};
  if (text.size() >= terminated.size() || text.find('\0') != std::string_view::npos) {
    return std::nullopt;
  }
  std::ranges::copy(text, terminated.begin());
  IpAddress address;
  if (inet_pton(AF_INET6, terminated.data(), address.bytes.data()) != 1) return std::nullopt;
  return address;
}

bool IsPortOrNothing(std::string_view text) {
  if (text.empty()) return true;
  return text.starts_with(':') && ParseUnsigned(text.substr(1)).value_or(UINT64_MAX) <= UINT16_MAX;
}

// The first or second 64 bits of `address`, as a number.
uint64_t Half(const IpAddress& address, size_t half) {
  uint64_t big_endian = 0;
  std::memcpy(&big_endian, &address.bytes[half * 8], sizeof big_endian);
  return __builtin_bswap64(big_endian);
}

bool IsIpv4(const IpAddress& address) {
  return Half(address, 0) == 0 && Half(address, 1) >> 32 == 0xFFFF;
}

uint64_t LeadingOnes(int count) {
  return count <= 0 ? 0 : ~uint64_t{0} << (64 - std::min(count, 64));
}

IpAddress KeepPrefix(IpAddress address, int bits) {
  for (uint8_t& byte : address.bytes) {
    byte &= LeadingOnes(bits) >> 56;
    bits -= 8;
  }
  return address;
}

}  // namespace

std::optional<IpAddress> IpAddress::Parse(std::string_view text) {
  if (text.starts_with('[')) {
    const size_t close = text.find(']');
    if (close == std::string_view::npos || !IsPortOrNothing(text.substr(close + 1))) {
      return std::nullopt;
    }
    return ParseIpv6(text.substr(1, close - 1));
  }
  std::string_view rest = text;
  const std::optional<IpAddress> ipv4 = TakeIpv4(rest);
  if (!ipv4) return ParseIpv6(text);
  return IsPortOrNothing(rest) ? ipv4 : std::nullopt;
}

StatusOr<IpNetwork> IpNetwork::Parse(std::string_view text) {
  const std::string_view written = text.substr(0, text.find('/'));
  const bool ipv4 = written.find(':') == std::string_view::npos;
  const std::optional<IpAddress> address = ipv4 ? ParseIpv4(written) : ParseIpv6(written);
  if (!address) return Invalid(Quote(text) + " is not an IP address or a network like 10.0.0.0/8");
  if (written.size() == text.size()) return IpNetwork{.first = *address};

  const uint64_t max_bits = ipv4 ? 32 : 128;
  const std::optional<uint64_t> bits = ParseUnsigned(text.substr(written.size() + 1));
  if (!bits || *bits > max_bits) {
    return Invalid(StrFormat("%s needs a prefix length from 0 to %d", Quote(text), max_bits));
  }
  const auto prefix_bits = static_cast<uint8_t>(128 - max_bits + *bits);
  return IpNetwork{.first = KeepPrefix(*address, prefix_bits), .prefix_bits = prefix_bits};
}

std::string IpNetwork::ToString() const {
  const bool ipv4 = prefix_bits >= kIpv4PrefixBits && IsIpv4(first);
  std::array<char, INET6_ADDRSTRLEN> text{};
  inet_ntop(ipv4 ? AF_INET : AF_INET6, &first.bytes[ipv4 ? 12 : 0], text.data(), text.size());
  if (prefix_bits == 128) return text.data();
  return StrFormat("%s/%d", text.data(), prefix_bits - (ipv4 ? kIpv4PrefixBits : 0));
}

bool IpNetwork::Contains(const IpAddress& address) const {
  return ((Half(address, 0) ^ Half(first, 0)) & LeadingOnes(prefix_bits)) == 0 &&
         ((Half(address, 1) ^ Half(first, 1)) & LeadingOnes(prefix_bits - 64)) == 0;
}

}  // namespace terse
