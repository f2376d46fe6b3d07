// IP addresses in the notations that URLs allow.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace terse::links {

// Whether the last label of `name` is a number, so that `name` must be an IPv4 address.
// Here and in CanonicalIpv4, `name` is lower case and has no trailing dot.
bool EndsInNumber(std::string_view name);

// Four decimal numbers for any of "127.0.0.1", "127.1", "0x7f.0.0.1", "0177.1" or "2130706433".
std::optional<std::string> CanonicalIpv4(std::string_view name);

// The shortest all-hexadecimal form. Both `text` and the result are in brackets.
std::optional<std::string> CanonicalIpv6(std::string_view text);

}  // namespace terse::links
