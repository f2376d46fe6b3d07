// Matches a list of regular expressions without running most of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
}

namespace terse::visitors {

// Nearly every pattern has a keyword, and runs only on a text that holds it. Those that are
// anchored run as one, which gives up within a few characters on a browser's string.
class BotPatterns {
 public:
  // JavaScript's syntax, one pattern a line. Case is ignored.
  explicit BotPatterns(std::string_view lines);
  ~BotPatterns();

  // The patterns that RE2 cannot compile, which are left out.
  const std::vector<std::string>& refused() const { return refused_; }
  const std::vector<std::string>& keywords() const { return keywords_; }

  // `present` has the index of each keyword that is in `text`.
  bool Match(std::string_view text, std::span<const uint16_t> present) const;

 private:
  using Regex = std::unique_ptr<re2::RE2>;

  // Null if RE2 refuses the pattern.
  Regex Compile(std::string_view pattern);
  void AddAnchored(std::span<const std::string_view> patterns);
  void AddUnconditional(std::string_view pattern);

  std::vector<std::string> keywords_;
  std::vector<Regex> by_keyword_;  // Null where the keyword is the whole pattern.
  std::vector<Regex> unconditional_;
  std::vector<std::string> refused_;
};

}  // namespace terse::visitors
