// IP addresses and networks.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "terse/base/status.h"

namespace terse {

// IPv4 is held in its mapped form, ::ffff:a.b.c.d. All zeros stands for no address.
struct IpAddress {
  // Also takes the forms that proxies write: with a port, and IPv6 in brackets. Allocates nothing.
  static std::optional<IpAddress> Parse(std::string_view text);
  bool operator==(const IpAddress&) const = default;

  std::array<uint8_t, 16> bytes{};
};

struct IpNetwork {
  // "10.0.0.0/8", "2001:db8::/32", or a single address.
  static StatusOr<IpNetwork> Parse(std::string_view text);
  std::string ToString() const;
  bool Contains(const IpAddress& address) const;

  IpAddress first;
  uint8_t prefix_bits = 128;  // Of the 128.
};

}  // namespace terse
