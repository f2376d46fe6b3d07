#include "terse/links/destination.h"

#include <algorithm>
#include <array>
#include <utility>

#include <absl/strings/ascii.h>

#include "links/host.h"
#include "links/ip_literal.h"
#include "links/url_parts.h"
#include "terse/base/text.h"

namespace terse::links {
namespace {

constexpr std::array<std::string_view, 2> kContactSchemes = {"mailto", "tel"};
// These run code, carry their own content, or reach into the visitor's browser or files.
constexpr std::array<std::string_view, 12> kUnsafeSchemes = {
    "about",      "blob", "chrome",     "chrome-extension", "data",     "file",
    "filesystem", "jar",  "javascript", "moz-extension",    "vbscript", "view-source"};

bool IsListed(std::string_view scheme, const auto& schemes) {
  return std::ranges::any_of(
      schemes, [scheme](std::string_view other) { return EqualsIgnoringCase(scheme, other); });
}

Status CheckSafe(std::string_view scheme) {
  if (!IsListed(scheme, kUnsafeSchemes)) return OkStatus();
  return Invalid(StrFormat("the scheme %s is unsafe and is never allowed", Quote(scheme)));
}

Status CheckLength(std::string_view url) {
  if (url.size() <= kMaxUrlBytes) return OkStatus();
  return Invalid(StrFormat("the URL is too long: it takes %d bytes, and the limit is %d",
                           url.size(), kMaxUrlBytes));
}

// Browsers ignore control characters, not only white space, around a URL.
std::string_view TrimUrl(std::string_view text) {
  while (!text.empty() && static_cast<uint8_t>(text.front()) <= ' ') text.remove_prefix(1);
  while (!text.empty() && static_cast<uint8_t>(text.back()) <= ' ') text.remove_suffix(1);
  return text;
}

bool NeedsEscape(char c) { return static_cast<uint8_t>(c - '!') > '~' - '!'; }

bool NeedsAnyEscape(std::string_view text) {
  uint8_t any = 0;  // No early exit, so that the loop is vectorised.
  for (const char c : text) any |= static_cast<uint8_t>(NeedsEscape(c));
  return any != 0;
}

void AppendEscaped(std::string& out, std::string_view text) {
  constexpr std::string_view kHex = "0123456789ABCDEF";
  for (const char c : text) {
    const auto byte = static_cast<uint8_t>(c);
    if (NeedsEscape(c)) {
      out += {'%', kHex[byte >> 4], kHex[byte & 0xF]};
    } else {
      out += c;
    }
  }
}

// A browser would drop or encode a control character. Here it more likely means that two lines or
// cells were pasted as one, and it could disguise the scheme.
Status CheckCharacters(std::string_view text) {
  for (const char c : text) {
    if (c == '\r' || c == '\n') return Invalid("the URL has a line break inside");
    if (c == '\t') return Invalid("the URL has a tab inside");
    if (absl::ascii_iscntrl(c)) return Invalid("the URL has a control character inside");
  }
  return CountCodePoints(text) ? OkStatus() : Invalid("the URL is not valid UTF-8");
}

// `url` starts with `scheme`, which is http or https. `plain` says that no byte needs escaping.
StatusOr<Destination> ParseWeb(std::string_view url, std::string_view scheme, bool plain) {
  const UrlParts parts = SplitAfterScheme(url.substr(scheme.size() + 1));
  TERSE_ASSIGN(const std::string host, CanonicalHost(parts.host));
  TERSE_TRY(ParsePort(parts.port).status());
  // In a Location header, "https:/x" and "https:x" would be paths on the shortener itself.
  const bool absolute = parts.slashes.size() >= 2;
  if (plain && absolute) return Destination{std::string(url), {}};

  std::string encoded = StrFormat("%s:%s", scheme, absolute ? parts.slashes : "//");
  AppendEscaped(encoded, parts.userinfo);
  encoded += IsAscii(parts.host) ? parts.host : host;
  encoded += parts.port;
  AppendEscaped(encoded, parts.rest);
  TERSE_TRY(CheckLength(encoded));
  return Destination{std::string(url), std::move(encoded)};
}

// Only the app knows what its URLs mean, but a browser first parses the host and port, if any.
Status CheckAppAuthority(std::string_view after_scheme) {
  if (!after_scheme.starts_with("//")) return OkStatus();
  const UrlParts parts = SplitAfterScheme(after_scheme);
  if (parts.slashes.starts_with("///")) return OkStatus();
  if (parts.slashes.size() > 2 || parts.rest.starts_with('\\')) {
    return Invalid("the host has a backslash in it");
  }
  if (parts.host.empty() && !(parts.userinfo.empty() && parts.port.empty())) {
    return Invalid("the host is missing");
  }
  TERSE_TRY(CheckOpaqueHost(parts.host));
  return ParsePort(parts.port).status();
}

StatusOr<Destination> ParseApp(std::string_view url, std::string_view scheme, bool plain) {
  const std::string_view after_scheme = url.substr(scheme.size() + 1);
  if (after_scheme.empty()) return Invalid("the URL has nothing after its scheme");
  TERSE_TRY(CheckAppAuthority(after_scheme));
  std::string encoded;
  if (!plain) AppendEscaped(encoded, url);
  TERSE_TRY(CheckLength(encoded));
  return Destination{std::string(url), std::move(encoded)};
}

// Browsers take "hello" and "3.14" for hosts too, but only after a scheme.
bool LooksLikeHost(std::string_view text) {
  const StatusOr<std::string> host = CanonicalHost(text);
  if (!host.ok()) return false;
  std::string_view name = *host;
  if (name.ends_with('.')) name.remove_suffix(1);
  if (EndsInNumber(name)) return name == text;
  return name == "localhost" || name.starts_with('[') || name.find('.') != std::string_view::npos;
}

// Whether `text` starts like "example.com:8080", which is also how a scheme is spelled.
bool StartsWithHostAndPort(std::string_view text) {
  const UrlParts parts = SplitAfterScheme(text);
  return parts.userinfo.empty() && parts.port.size() > 1 && absl::ascii_isdigit(parts.port[1]) &&
         LooksLikeHost(parts.host);
}

StatusOr<Destination> ParseWithoutScheme(std::string_view text, bool plain) {
  const std::string_view bare = text.substr(text.starts_with("//") ? 2 : 0);
  const UrlParts parts = SplitAfterScheme(bare);
  // With an "@" it is more likely an email address than a user name and a host.
  if (!parts.slashes.empty() || !parts.userinfo.empty() || !LooksLikeHost(parts.host)) {
    return Invalid(StrFormat("%s is not a URL such as https://example.com/page", Quote(text)));
  }
  const std::string url = std::string("https://").append(bare);
  TERSE_TRY(CheckLength(url));
  return ParseWeb(url, "https", plain);
}

}  // namespace

StatusOr<Destination> ParseDestination(std::string_view input,
                                       std::span<const std::string> app_schemes) {
  const std::string_view text = TrimUrl(input);
  if (text.empty()) return Invalid("the URL is empty");
  TERSE_TRY(CheckLength(text));
  const bool plain = !NeedsAnyEscape(text);
  if (!plain) TERSE_TRY(CheckCharacters(text));

  const std::string_view scheme = SchemeOf(text);
  if (DefaultWebPort(scheme)) return ParseWeb(text, scheme, plain);
  if (scheme.empty()) return ParseWithoutScheme(text, plain);
  TERSE_TRY(CheckSafe(scheme));
  if (IsListed(scheme, kContactSchemes) || IsListed(scheme, app_schemes)) {
    return ParseApp(text, scheme, plain);
  }
  if (StartsWithHostAndPort(text)) return ParseWithoutScheme(text, plain);
  return Invalid(StrFormat("the scheme %s is not http, https, mailto, tel or a listed app scheme",
                           Quote(scheme)));
}

Status CheckAppScheme(std::string_view scheme) {
  TERSE_TRY(CheckSafe(scheme));
  if (scheme.empty() || SchemeOf(std::string(scheme) + ':') != scheme ||
      std::ranges::any_of(scheme, absl::ascii_isupper)) {
    return Invalid(StrFormat("%s is not a scheme in lower case and without \":\", such as \"sms\"",
                             Quote(scheme)));
  }
  return OkStatus();
}

}  // namespace terse::links
