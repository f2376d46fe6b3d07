// The IANA time zone database inside the binary. Abseil loads its zones from here, so every node
// of a release has the same rules, whatever its system has.
#pragma once

#include <string_view>
#include <vector>

namespace terse {

// Every zone and alias.
const std::vector<std::string_view>& ZoneNames();

}  // namespace terse
