// Reads JavaScript regular expressions, as far as it takes to run them with RE2 and to skip them.
#pragma once

#include <string>
#include <string_view>

namespace terse::visitors {

// A pattern without lookaround that finds a match in the same texts. It rewrites a negative
// lookbehind at the start and a negative lookahead at the end, each a choice of plain words. Any
// other lookaround stays, and RE2 then refuses the pattern.
std::string WithoutLookaround(std::string_view pattern);

struct PatternFacts {
  std::string keyword;        // The longest text known to be in every match; may be empty.
  bool only_keyword = false;  // The pattern is that text and nothing else.
  bool anchored = false;      // Every match begins at the start of the text.
};

PatternFacts StudyPattern(std::string_view pattern);

}  // namespace terse::visitors
