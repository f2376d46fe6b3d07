#include "terse/http/router.h"

#include <algorithm>

#include "terse/base/text.h"

namespace terse::http {
namespace {

std::string DecodeForm(std::string_view text) {
  std::string spaced(text);
  std::ranges::replace(spaced, '+', ' ');
  std::string decoded;
  AppendPercentDecoded(decoded, spaced);
  return decoded;
}

}  // namespace

std::optional<std::string> MatchPath(std::string_view pattern, std::string_view path) {
  const size_t open = pattern.find('{');
  if (open == std::string_view::npos) {
    return pattern == path ? std::optional<std::string>("") : std::nullopt;
  }
  const std::string_view after = pattern.substr(pattern.find('}') + 1);
  if (path.size() <= open + after.size() || !path.starts_with(pattern.substr(0, open)) ||
      !path.ends_with(after)) {
    return std::nullopt;
  }
  const std::string_view segment = path.substr(open, path.size() - open - after.size());
  if (segment.find('/') != std::string_view::npos) return std::nullopt;
  std::string decoded;
  AppendPercentDecoded(decoded, segment);
  return decoded;
}

StatusOr<Query> Query::Parse(std::string_view text, std::span<const std::string_view> known) {
  Query query;
  if (text.empty()) return query;
  for (const std::string_view pair : Split(text, '&')) {
    if (pair.empty()) continue;
    const size_t equals = std::min(pair.size(), pair.find('='));
    std::string name = DecodeForm(pair.substr(0, equals));
    if (std::ranges::find(known, name) == known.end()) {
      const std::string hint =
          known.empty() ? "this route takes none" : "the nearest is " + Quote(Nearest(name, known));
      return Invalid(StrFormat("unknown query parameter %s; %s", Quote(name), hint));
    }
    if (query.Get(name)) return Invalid(StrFormat("%s: given more than once", name));
    query.parameters_.emplace_back(std::move(name),
                                   DecodeForm(pair.substr(std::min(pair.size(), equals + 1))));
  }
  return query;
}

std::optional<std::string_view> Query::Get(std::string_view name) const {
  for (const auto& [key, value] : parameters_) {
    if (key == name) return value;
  }
  return std::nullopt;
}

}  // namespace terse::http
