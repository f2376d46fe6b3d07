#include "visitors/bot_patterns.h"

#include <algorithm>

#include <re2/re2.h>

#include "terse/base/text.h"
#include "visitors/pattern_syntax.h"

namespace terse::visitors {
namespace {

// For each expression, with the states that RE2 builds as it meets new texts.
constexpr int64_t kMaxRegexBytes = 512 * 1024;

std::unique_ptr<RE2> TryCompile(const std::string& pattern) {
  RE2::Options options(RE2::Latin1);  // A header need not be UTF-8.
  options.set_case_sensitive(false);
  options.set_never_capture(true);
  options.set_log_errors(false);
  options.set_max_mem(kMaxRegexBytes);
  auto regex = std::make_unique<RE2>(pattern, options);
  if (!regex->ok()) return nullptr;
  return regex;
}

bool Finds(const RE2& regex, std::string_view text) {
  return regex.Match({text.data(), text.size()}, 0, text.size(), RE2::UNANCHORED, nullptr, 0);
}

}  // namespace

BotPatterns::BotPatterns(std::string_view lines) {
  std::vector<std::string_view> anchored;
  for (const std::string_view pattern : Split(lines, '\n')) {
    if (pattern.empty()) continue;
    PatternFacts facts = StudyPattern(pattern);
    if (facts.anchored) {
      anchored.push_back(pattern);
    } else if (facts.keyword.empty()) {
      AddUnconditional(pattern);
    } else if (facts.only_keyword) {
      keywords_.push_back(std::move(facts.keyword));
      by_keyword_.emplace_back();
    } else if (Regex regex = Compile(pattern)) {
      keywords_.push_back(std::move(facts.keyword));
      by_keyword_.push_back(std::move(regex));
    }
  }
  if (!anchored.empty()) AddAnchored(anchored);
}

BotPatterns::~BotPatterns() = default;

bool BotPatterns::Match(std::string_view text, std::span<const uint16_t> present) const {
  const auto finds = [text](const Regex& regex) { return !regex || Finds(*regex, text); };
  return std::ranges::any_of(present, [&](uint16_t i) { return finds(by_keyword_[i]); }) ||
         std::ranges::any_of(unconditional_, finds);
}

BotPatterns::Regex BotPatterns::Compile(std::string_view pattern) {
  Regex regex = TryCompile(WithoutLookaround(pattern));
  if (!regex) refused_.emplace_back(pattern);
  return regex;
}

void BotPatterns::AddAnchored(std::span<const std::string_view> patterns) {
  std::string choices;
  for (const std::string_view pattern : patterns) {
    choices += '|';
    choices += WithoutLookaround(pattern).substr(1);
  }
  if (Regex all = TryCompile("^(?:" + choices.substr(1) + ")")) {
    unconditional_.push_back(std::move(all));
    return;
  }
  for (const std::string_view pattern : patterns) AddUnconditional(pattern);
}

void BotPatterns::AddUnconditional(std::string_view pattern) {
  if (Regex regex = Compile(pattern)) unconditional_.push_back(std::move(regex));
}

}  // namespace terse::visitors
