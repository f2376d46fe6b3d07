// Finds the parts of a URL where a browser finds them. Results are views of the argument.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "terse/base/status.h"

namespace terse::links {

// What precedes the first colon, or empty if that is not spelled like a scheme.
std::string_view SchemeOf(std::string_view url);

// 80 for http and 443 for https, in any case. Nothing for other schemes.
std::optional<uint16_t> DefaultWebPort(std::string_view scheme);

// Consecutive pieces of what follows "scheme:". None has been checked.
struct UrlParts {
  std::string_view slashes;
  std::string_view userinfo;  // With its "@".
  std::string_view host;
  std::string_view port;  // With its ":".
  std::string_view rest;  // Path, query and fragment.
};

// Follows the rules for http and https: any number of slashes, and a backslash counts as one.
UrlParts SplitAfterScheme(std::string_view text);

// The number in UrlParts::port. Nothing if that is empty or a bare colon.
StatusOr<std::optional<uint16_t>> ParsePort(std::string_view port);

}  // namespace terse::links
