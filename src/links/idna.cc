#include "links/idna.h"

#include <algorithm>
#include <array>
#include <memory>

#include <idn2.h>
#include <utf8proc.h>

#include "terse/base/text.h"

namespace terse::links {
namespace {

// Older browsers read U+1E9E as "ss" and newer ones as "ß", which is another domain.
constexpr std::string_view kCapitalSharpS = "\u1E9E";
// The only characters that transitional processing treats differently: ß, ς and the two joiners.
constexpr std::array<std::string_view, 4> kDeviations = {"\u00DF", "\u03C2", "\u200C", "\u200D"};

using Idn2Function = int (*)(const char*, char**, int);

std::optional<std::string> CallIdn2(Idn2Function convert, std::string_view label, int flags) {
  char* output = nullptr;
  const int result = convert(std::string(label).c_str(), &output, flags);
  const std::unique_ptr<char, decltype(&idn2_free)> owner(output, &idn2_free);
  if (result != IDN2_OK) return std::nullopt;
  return output;
}

bool Contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::optional<std::string> Encode(std::string_view label, int mode) {
  return CallIdn2(idn2_to_ascii_8z, label, mode | IDN2_NFC_INPUT | IDN2_NO_ALABEL_ROUNDTRIP);
}

std::optional<std::string> Decode(std::string_view label) {
  return CallIdn2(idn2_to_unicode_8z8z, label, 0);
}

bool HasDeviation(std::string_view text) {
  return std::ranges::any_of(kDeviations, [text](std::string_view c) { return Contains(text, c); });
}

bool HasRightToLeft(std::string_view text) {
  while (const std::optional<char32_t> c = TakeCodePoint(text)) {
    const int kind = utf8proc_get_property(static_cast<utf8proc_int32_t>(*c))->bidi_class;
    if (kind == UTF8PROC_BIDI_CLASS_R || kind == UTF8PROC_BIDI_CLASS_AL ||
        kind == UTF8PROC_BIDI_CLASS_AN) {
      return true;
    }
  }
  return false;
}

// Browsers use non-transitional processing, but in that mode libidn2 also applies IDNA2008, which
// bans emoji and other symbols. Its transitional mode allows them, but maps the deviations and
// skips the rules for right-to-left text, so it can stand in only for a label with neither.
std::optional<std::string> LabelToAscii(std::string_view label) {
  if (Contains(label, kCapitalSharpS) || label.find('\0') != std::string_view::npos) {
    return std::nullopt;
  }
  if (auto strict = Encode(label, IDN2_NONTRANSITIONAL)) return strict;
  if (HasDeviation(label)) return std::nullopt;
  std::optional<std::string> lenient = Encode(label, IDN2_TRANSITIONAL);
  const std::optional<std::string> mapped = lenient ? Decode(*lenient) : std::nullopt;
  if (!mapped || HasRightToLeft(*mapped)) return std::nullopt;
  return lenient;
}

}  // namespace

std::optional<std::string> DomainToAscii(std::string_view name) {
  std::string ascii;
  // Label by label, or libidn2 would apply its hyphen rules to ASCII labels such as "r3---sn".
  for (const std::string_view label : Split(name, '.')) {
    const std::optional<std::string> converted =
        IsAscii(label) ? std::string(label) : LabelToAscii(label);
    if (!converted) return std::nullopt;
    ascii += *converted;
    ascii += '.';
  }
  ascii.pop_back();
  return ascii;
}

bool IsValidPunycode(std::string_view label) {
  const std::optional<std::string> decoded = Decode(label);
  return decoded && !IsAscii(*decoded) && LabelToAscii(*decoded) == label;
}

}  // namespace terse::links
