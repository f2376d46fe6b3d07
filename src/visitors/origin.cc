#include "terse/visitors/origin.h"

#include <algorithm>
#include <string>

#include <absl/strings/ascii.h>

#include "terse/base/text.h"

namespace terse::visitors {
namespace {

constexpr size_t kMaxHostBytes = 253;
constexpr size_t kMaxLabelBytes = 63;

// Removes the last entry from a list with commas.
std::string_view TakeLastEntry(std::string_view& list) {
  const size_t start = list.rfind(',') + 1;
  const std::string_view entry = Trim(list.substr(start));
  list = list.substr(0, start == 0 ? 0 : start - 1);
  return entry;
}

// What follows "scheme://". Apps have schemes of their own, as in android-app://com.slack/.
std::string_view AfterScheme(std::string_view url) {
  if (url.starts_with("https://")) return url.substr(8);
  const auto* end = std::ranges::find_if_not(
      url, [](char c) { return absl::ascii_isalnum(c) || c == '+' || c == '-' || c == '.'; });
  const std::string_view rest(end, url.end());
  return end != url.begin() && rest.starts_with("://") ? rest.substr(3) : std::string_view();
}

// The authority at the start of `text`, without its user name and password.
std::string_view HostAndPort(std::string_view text) {
  const char* start = text.begin();
  const char* at = start;
  for (; at != text.end() && *at != '/' && *at != '?' && *at != '#' && *at != '\\'; ++at) {
    if (*at == '@') start = at + 1;
  }
  return {start, at};
}

bool IsLabel(std::string_view label) {
  return !label.empty() && label.size() <= kMaxLabelBytes && std::ranges::all_of(label, [](char c) {
    return absl::ascii_isalnum(c) || c == '-' || c == '_';
  });
}

std::optional<std::string> CanonicalAddress(std::string_view host) {
  const std::optional<IpAddress> address = IpAddress::Parse(host);
  if (!address) return std::nullopt;
  const std::string text = IpNetwork{.first = *address}.ToString();
  return text.find(':') == std::string::npos ? text : "[" + text + "]";
}

}  // namespace

bool IsTrusted(std::span<const IpNetwork> proxies, const IpAddress& address) {
  return std::ranges::any_of(proxies,
                             [&](const IpNetwork& proxy) { return proxy.Contains(address); });
}

// Each proxy vouches only for the entry that it added, so the walk goes from the end. When every
// hop is trusted, the farthest is the visitor.
IpAddress ForwardedClient(std::span<const IpNetwork> proxies, const IpAddress& peer,
                          std::span<const std::string_view> forwarded_for) {
  IpAddress client = peer;
  for (size_t line = forwarded_for.size(); line-- > 0;) {
    for (std::string_view rest = forwarded_for[line]; !rest.empty();) {
      if (!IsTrusted(proxies, client)) return client;
      const std::string_view entry = TakeLastEntry(rest);
      if (entry.empty()) continue;
      const std::optional<IpAddress> hop = IpAddress::Parse(entry);
      if (!hop) return {};
      client = *hop;
    }
  }
  return client;
}

std::string_view ReferrerHost(std::string_view referer) {
  const std::string_view host = HostAndPort(AfterScheme(referer));
  return host.substr(0, host.starts_with('[') ? host.find(']') + 1 : host.find(':'));
}

std::optional<std::string> CanonicalHost(std::string_view host) {
  if (host.starts_with('[') && host.ends_with(']')) return CanonicalAddress(host);
  if (host.ends_with('.')) host.remove_suffix(1);
  if (host.size() > kMaxHostBytes) return std::nullopt;
  const std::vector<std::string_view> labels = Split(host, '.');
  if (!std::ranges::all_of(labels, IsLabel)) return std::nullopt;
  if (std::ranges::all_of(labels.back(), absl::ascii_isdigit)) return CanonicalAddress(host);
  return absl::AsciiStrToLower(ToAbsl(host));
}

}  // namespace terse::visitors
