// Data inside the binary. embedded.cmake defines these.
#pragma once

#include <string_view>

namespace terse {

// The regular expressions of npm's isbot (Unlicense), one a line.
std::string_view EmbeddedBotPatterns();
// A MaxMind DB file: IPtoASN's data (PDDL), as packaged by ip-location-db.
std::string_view EmbeddedCountries();

}  // namespace terse
