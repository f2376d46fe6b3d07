#include "terse/links/name.h"

#include <algorithm>
#include <array>

#include <absl/strings/ascii.h>
#include <utf8proc.h>

#include "terse/base/text.h"

namespace terse::links {
namespace {

constexpr std::string_view kAsciiTrailers = "/.,;:!?)]}>'\"* ";
constexpr auto kWideTrailers =
    std::to_array<std::string_view>({"。", "、", "，", "．", "；", "：", "！", "？", "）", "」",
                                     "』", "】", "…", "”", "’", "»", "،", "؟", "।"});

// These reach a server unchanged, or merely percent-encoded, whatever carries the link.
constexpr std::string_view kAliasPunctuation = "-_.~/@+=:,;!$&'()*";

// First segments that the server answers itself.
constexpr auto kReserved =
    std::to_array<std::string_view>({"api", "-", "rest", "yourls-api.php", "healthz", "readyz",
                                     "metrics", "robots.txt", "favicon.ico", ".well-known"});

size_t TrailerBytes(std::string_view name) {
  if (name.empty() || absl::ascii_isalnum(name.back())) return 0;
  if (kAsciiTrailers.find(name.back()) != std::string_view::npos) return 1;
  for (const std::string_view trailer : kWideTrailers) {
    if (name.ends_with(trailer)) return trailer.size();
  }
  return 0;
}

void Normalise(std::string_view text, unsigned extra_options, std::string& out) {
  const auto options = static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | extra_options);
  std::array<utf8proc_int32_t, 8 * kMaxAliasCharacters> work;
  constexpr utf8proc_ssize_t kRoom = work.size() - 1;  // Re-encoding appends a NUL.
  utf8proc_ssize_t size =
      utf8proc_decompose(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                         static_cast<utf8proc_ssize_t>(text.size()), work.data(), kRoom, options);
  size = size < 0 || size > kRoom ? 0 : utf8proc_reencode(work.data(), size, options);
  out.assign(reinterpret_cast<const char*>(work.data()), std::max<utf8proc_ssize_t>(size, 0));
}

bool MayStandInAlias(char32_t c) {
  if (c < 0x80) {
    return absl::ascii_isalnum(c) ||
           kAliasPunctuation.find(static_cast<char>(c)) != std::string_view::npos;
  }
  switch (utf8proc_category(static_cast<utf8proc_int32_t>(c))) {
    case UTF8PROC_CATEGORY_CN:  // Newer emoji have no case, so their fold cannot change.
      return c >= 0x1F000 && c <= 0x1FAFF;
    case UTF8PROC_CATEGORY_CF:  // The joiners of Persian and of emoji, and the tags of flags.
      return c == 0x200C || c == 0x200D || (c >= 0xE0020 && c <= 0xE007F);
    case UTF8PROC_CATEGORY_CC:
    case UTF8PROC_CATEGORY_CO:
    case UTF8PROC_CATEGORY_ZL:
    case UTF8PROC_CATEGORY_ZP:
    case UTF8PROC_CATEGORY_ZS:
      return false;
    default:
      return true;
  }
}

Status CheckCharacters(std::string_view alias) {
  for (std::string_view rest = alias; !rest.empty();) {
    const std::string_view before = rest;
    if (MayStandInAlias(TakeCodePoint(rest).value_or(0))) continue;
    return Invalid(StrFormat("may not contain %s; use letters, digits, emoji and %s",
                             Quote(before.substr(0, before.size() - rest.size())),
                             kAliasPunctuation));
  }
  return OkStatus();
}

// `name` is folded, so that no other spelling of it is caught by these either.
Status CheckReachable(std::string_view name) {
  if (name.empty()) return Invalid("has no visible character");
  if (name.ends_with('+')) return Invalid("may not end in \"+\", which asks for a link's preview");
  if (const size_t bytes = TrailerBytes(name); bytes > 0) {
    return Invalid(StrFormat("may not end in %s, which a visit drops as the end of a sentence",
                             Quote(name.substr(name.size() - bytes))));
  }
  const std::vector<std::string_view> segments = Split(name, '/');
  if (std::ranges::find(kReserved, segments.front()) != kReserved.end()) {
    return Invalid(StrFormat("%s is reserved for the server's own pages", Quote(segments.front())));
  }
  for (const std::string_view segment : segments) {
    if (segment.empty() || segment == "." || segment == "..") {
      return Invalid("may not start with \"/\", or have \"//\" or a \".\" or \"..\" segment");
    }
  }
  return OkStatus();
}

}  // namespace

std::string_view NameInPath(std::string_view path, std::string& buffer) {
  std::string_view name = path.substr(1);
  if (name.find('%') != std::string_view::npos) {
    buffer.clear();
    AppendPercentDecoded(buffer, name);
    name = buffer;
  }
  while (const size_t bytes = TrailerBytes(name)) name.remove_suffix(bytes);
  return name;
}

void Fold(std::string_view name, std::string& out) {
  if (!IsAscii(name)) {
    Normalise(name, UTF8PROC_CASEFOLD | UTF8PROC_IGNORE, out);
    return;
  }
  out.resize(name.size());
  std::ranges::transform(name, out.begin(), absl::ascii_tolower);
}

std::string Folded(std::string_view name) {
  std::string folded;
  Fold(name, folded);
  return folded;
}

bool CouldBeName(std::string_view name) { return CheckReachable(name).ok(); }

StatusOr<std::string> CheckAlias(std::string_view alias) {
  const std::optional<size_t> characters = CountCodePoints(alias);
  if (!characters) return Invalid("is not valid UTF-8");
  if (*characters == 0 || *characters > kMaxAliasCharacters) {
    return Invalid(StrFormat("must have 1 to %d characters", kMaxAliasCharacters));
  }
  std::string name;
  Normalise(alias, 0, name);
  TERSE_TRY(CheckCharacters(name));
  TERSE_TRY(CheckReachable(Folded(name)));
  return name;
}

}  // namespace terse::links
