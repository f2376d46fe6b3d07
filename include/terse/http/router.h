// Matching paths to patterns, and reading query strings.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "terse/base/status.h"

namespace terse::http {

// `pattern` has at most one {placeholder}, which stands for one non-empty segment. Returns that
// segment percent-decoded, an empty string if there is no placeholder, and nothing on a mismatch.
std::optional<std::string> MatchPath(std::string_view pattern, std::string_view path);

class Query {
 public:
  // Refuses a parameter that is repeated or not in `known`, so that a typo is never ignored.
  static StatusOr<Query> Parse(std::string_view text, std::span<const std::string_view> known);

  std::optional<std::string_view> Get(std::string_view name) const;

 private:
  std::vector<std::pair<std::string, std::string>> parameters_;
};

}  // namespace terse::http
