#include "links/url_parts.h"

#include <algorithm>
#include <limits>

#include <absl/strings/ascii.h>

#include "terse/base/text.h"

namespace terse::links {
namespace {

// Removes from `text`, and returns, all that precedes the first byte for which `stops` is true.
template <typename Predicate>
std::string_view TakeUntil(std::string_view& text, Predicate stops) {
  const std::string_view taken(text.begin(), std::ranges::find_if(text, stops));
  text.remove_prefix(taken.size());
  return taken;
}

bool IsSlash(char c) { return c == '/' || c == '\\'; }

}  // namespace

std::string_view SchemeOf(std::string_view url) {
  if (url.empty() || !absl::ascii_isalpha(url.front())) return {};
  const std::string_view scheme = TakeUntil(
      url, [](char c) { return !absl::ascii_isalnum(c) && c != '+' && c != '-' && c != '.'; });
  return url.starts_with(':') ? scheme : std::string_view();
}

std::optional<uint16_t> DefaultWebPort(std::string_view scheme) {
  if (scheme == "https" || EqualsIgnoringCase(scheme, "https")) return 443;
  if (EqualsIgnoringCase(scheme, "http")) return 80;
  return std::nullopt;
}

UrlParts SplitAfterScheme(std::string_view text) {
  const std::string_view slashes = TakeUntil(text, [](char c) { return !IsSlash(c); });
  std::string_view authority =
      TakeUntil(text, [](char c) { return IsSlash(c) || c == '?' || c == '#'; });
  const bool has_userinfo = authority.find('@') != std::string_view::npos;  // Faster than rfind.
  const std::string_view userinfo =
      authority.substr(0, has_userinfo ? authority.rfind('@') + 1 : 0);
  authority.remove_prefix(userinfo.size());
  const size_t past_ipv6 = authority.starts_with('[') ? authority.find(']') : 0;
  const std::string_view host = authority.substr(0, authority.find(':', past_ipv6));
  return {slashes, userinfo, host, authority.substr(host.size()), text};
}

StatusOr<std::optional<uint16_t>> ParsePort(std::string_view port) {
  if (port.size() <= 1) return std::optional<uint16_t>();
  const std::string_view digits = port.substr(1);
  const std::optional<uint64_t> number = ParseUnsigned(digits);
  if (!number || *number > std::numeric_limits<uint16_t>::max()) {
    return Invalid(StrFormat("the port %s is not a number from 0 to 65535", Quote(digits)));
  }
  return std::optional<uint16_t>(*number);
}

}  // namespace terse::links
