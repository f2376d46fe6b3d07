// The names of links: which may be chosen, and which spellings find them.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "terse/base/status.h"

namespace terse::links {

inline constexpr size_t kMaxAliasCharacters = 100;

// The name that a visit to `path` asks for: percent-decoded, without the leading slash, and without
// what a sentence leaves at the end of a pasted link. It may point into `buffer`.
std::string_view NameInPath(std::string_view path, std::string& buffer);

// Sets `out` to what all spellings of `name` share: NFC, with case folded and invisible characters
// dropped. Empty if `name` is not UTF-8 or is far too long. Allocates only to grow `out`.
void Fold(std::string_view name, std::string& out);
std::string Folded(std::string_view name);

// False for what no link can be called, such as nothing at all or favicon.ico.
bool CouldBeName(std::string_view name);

// The alias in NFC, or why a visit could not reach a link with that name.
StatusOr<std::string> CheckAlias(std::string_view alias);

}  // namespace terse::links
