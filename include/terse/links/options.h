// An installation's rules for links.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace terse::links {

inline constexpr size_t kMinCodeLength = 4;
inline constexpr size_t kMaxCodeLength = 64;

struct Options {
  // The scheme, host and port of short links, with no slash at the end.
  std::string public_url;
  std::vector<std::string> app_schemes;
  size_t code_length = 7;
  // Codes grow longer before one guess in this many would find a link.
  uint64_t guess_odds = 1'000;
};

}  // namespace terse::links
