#include "visitors/bot_patterns.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <catch2/catch.hpp>

#include "visitors/embedded.h"
#include "visitors/keywords.h"
#include "visitors/pattern_syntax.h"

namespace terse::visitors {
namespace {

// Every text of up to seven of a, b and c.
std::vector<std::string> ShortTexts() {
  std::vector<std::string> texts = {""};
  for (size_t i = 0; texts[i].size() < 7; ++i) {
    for (const char c : {'a', 'b', 'c'}) texts.push_back(texts[i] + c);
  }
  return texts;
}

bool Matches(const BotPatterns& patterns, std::string_view text) {
  std::vector<uint16_t> present;
  Keywords(patterns.keywords()).Scan(text, [&](uint16_t word, size_t) { present.push_back(word); });
  return patterns.Match(text, present);
}

TEST_CASE("Every one of isbot's patterns compiles", "[agent]") {
  const BotPatterns patterns(EmbeddedBotPatterns());
  CAPTURE(patterns.refused());
  CHECK(patterns.refused().empty());
  CHECK(patterns.keywords().size() > 100);
}

TEST_CASE("A pattern that cannot be run is reported, and the others still work", "[agent]") {
  const BotPatterns patterns("a(?=b)\nx(?!y)z\n^q(?!\\d)\n^one\ntwo\n\\d\\d\n");
  CHECK(patterns.refused() == std::vector<std::string>{"a(?=b)", "x(?!y)z", "^q(?!\\d)"});
  for (const char* text : {"One", "a TWO", "a 33"}) CHECK(Matches(patterns, text));
  for (const char* text : {"ab", "xz", "q", "a one"}) CHECK_FALSE(Matches(patterns, text));
}

TEST_CASE("Lookaround keeps its meaning", "[agent]") {
  const BotPatterns patterns("(?<!ab|cb|cac)a(?!(?:bc|ba|c))");
  REQUIRE(patterns.refused().empty());
  for (const std::string& text : ShortTexts()) {
    bool expected = false;
    for (size_t i = 0; i < text.size(); ++i) {
      const std::string before = text.substr(0, i);
      const std::string after = text.substr(i + 1);
      expected |= text[i] == 'a' && !before.ends_with("ab") && !before.ends_with("cb") &&
                  !before.ends_with("cac") && !after.starts_with("bc") &&
                  !after.starts_with("ba") && !after.starts_with('c');
    }
    CAPTURE(text);
    REQUIRE(Matches(patterns, text) == expected);
  }
}

TEST_CASE("A pattern's keyword is in every match", "[agent]") {
  const auto [pattern, keyword] = GENERATE(table<const char*, const char*>({
      {R"(mail\.ru/)", "mail.ru/"},
      {R"((?<! cu)bots?(?:\b|_))", "bot"},
      {R"(\b\w+/1\.0;)", "/1.0;"},
      {R"(a[bcd\])]efg{0,2})", "ef"},
      {R"((long(er)[)])?ab+c)", "ab"},
      {R"(one|two)", ""},
      {R"(\x41bc)", ""},
  }));
  CHECK(StudyPattern(pattern).keyword == keyword);
  CHECK_FALSE(StudyPattern("^a|b").anchored);
}

TEST_CASE("Keywords finds every occurrence", "[agent]") {
  const std::vector<std::string> words = {"abab", "bab", "b", "ab", "aab", "ab", "baaa"};
  const Keywords keywords(words);
  for (const std::string& text : ShortTexts()) {
    std::multiset<std::pair<size_t, size_t>> found;
    std::multiset<std::pair<size_t, size_t>> expected;
    keywords.Scan(text, [&](uint16_t word, size_t end) { found.emplace(word, end); });
    for (size_t word = 0; word < words.size(); ++word) {
      for (size_t end = 0; end <= text.size(); ++end) {
        if (text.substr(0, end).ends_with(words[word])) expected.emplace(word, end);
      }
    }
    CAPTURE(text);
    REQUIRE(found == expected);
  }
}

}  // namespace
}  // namespace terse::visitors
