#include <algorithm>
#include <utility>

#include "links/host.h"
#include "links/url_parts.h"
#include "terse/base/text.h"
#include "terse/links/destination.h"

namespace terse::links {
namespace {

// 1 for "." and 2 for "..", where a dot may be written "%2e". 0 for any other segment.
size_t CountDots(std::string_view segment) {
  size_t dots = 0;
  for (; !segment.empty(); ++dots) {
    const bool encoded = segment.starts_with("%2e") || segment.starts_with("%2E");
    if (dots == 2 || (!encoded && segment.front() != '.')) return 0;
    segment.remove_prefix(encoded ? 3 : 1);
  }
  return dots;
}

// `path` starts with a slash, and has no backslash.
std::string ResolveDots(std::string_view path) {
  std::string resolved;
  while (!path.empty()) {
    const std::string_view piece = path.substr(0, path.find('/', 1));
    path.remove_prefix(piece.size());
    const size_t dots = CountDots(piece.substr(1));
    if (dots == 0) resolved += piece;
    if (dots == 2 && !resolved.empty()) resolved.erase(resolved.rfind('/'));
    if (dots > 0 && path.empty()) resolved += '/';
  }
  return resolved;
}

std::string RequestedPath(std::string_view rest) {
  rest = rest.substr(0, rest.find('#'));
  rest = rest.substr(0, rest.find('?'));
  std::string path(rest.empty() ? "/" : rest);
  const auto has = [&path](auto part) { return path.find(part) != std::string::npos; };
  if (has('\\')) std::ranges::replace(path, '\\', '/');
  if (has("/.") || (has('%') && has("/%2"))) return ResolveDots(path);
  return path;
}

}  // namespace

std::optional<WebAddress> WebAddressOf(std::string_view location) {
  const std::string_view scheme = SchemeOf(location);
  const std::optional<uint16_t> default_port = DefaultWebPort(scheme);
  if (!default_port) return std::nullopt;
  const UrlParts parts = SplitAfterScheme(location.substr(scheme.size() + 1));
  StatusOr<std::string> host = CanonicalHost(parts.host);
  const StatusOr<std::optional<uint16_t>> port = ParsePort(parts.port);
  if (!host.ok() || !port.ok()) return std::nullopt;
  if (host->ends_with('.')) host->pop_back();
  return WebAddress{*std::move(host), *port == default_port ? std::nullopt : *port,
                    RequestedPath(parts.rest)};
}

}  // namespace terse::links
