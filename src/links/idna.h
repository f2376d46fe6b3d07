// International domain names, converted as browsers convert them (UTS #46).
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace terse::links {

// `name` with its non-ASCII labels in punycode, or nothing if one has no such form. The result
// still needs checking: mapping can yield any ASCII character, such as "/" from a full-width one.
//
// libidn2 refuses a few international labels that browsers take: those with a hyphen where IDNA
// forbids one, with ASCII punctuation such as "$", with a character newer than its Unicode tables,
// or that mix a symbol with ß, ς, a joiner or right-to-left text.
std::optional<std::string> DomainToAscii(std::string_view name);

// Whether `label`, which is lower case and starts with "xn--", spells a valid international label.
bool IsValidPunycode(std::string_view label);

}  // namespace terse::links
