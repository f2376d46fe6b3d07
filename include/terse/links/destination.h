// Where a link leads: checking a URL as a browser would, without rebuilding it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "terse/base/status.h"

namespace terse::links {

// Applies to a destination both as stored and as encoded for the Location header.
inline constexpr size_t kMaxUrlBytes = 32 * 1024;

struct Destination {
  // As given, less surrounding white space, and with "https://" in front if it had no scheme.
  std::string url;
  // `url` as it can stand in a Location header. Empty when that is `url` itself.
  // Use location() for links in HTML too: there a `url` such as "https:/x" would be relative.
  std::string encoded;

  const std::string& location() const { return encoded.empty() ? url : encoded; }
  bool operator==(const Destination&) const = default;
};

// Accepts http, https, mailto, tel and `app_schemes` (lower case). Fails with Invalid, naming the
// cause but not the field, for anything that a browser could not open or must not be sent to.
StatusOr<Destination> ParseDestination(std::string_view input,
                                       std::span<const std::string> app_schemes = {});

// Whether an operator may list `scheme` as an app scheme: Invalid for javascript and the like, and
// for anything but a bare scheme name in lower case.
Status CheckAppScheme(std::string_view scheme);

// What a browser would request for an http or https location.
struct WebAddress {
  std::string host;              // Canonical: lower case, ASCII, no trailing dot; [..] for IPv6.
  std::optional<uint16_t> port;  // Absent when it is the scheme's default.
  std::string path;              // Starts with "/", dot segments resolved, still percent-encoded.
};

// Nothing for other schemes. `location` comes from Destination::location().
std::optional<WebAddress> WebAddressOf(std::string_view location);

}  // namespace terse::links
