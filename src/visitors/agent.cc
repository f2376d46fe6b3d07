#include "terse/visitors/agent.h"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include <absl/strings/ascii.h>

#include "terse/base/text.h"
#include "visitors/bot_patterns.h"
#include "visitors/embedded.h"
#include "visitors/families.h"
#include "visitors/keywords.h"

namespace terse::visitors {
namespace {

// The strongest clue to each trait in one user agent.
class Evidence {
 public:
  explicit Evidence(std::string_view text) : text_(text) {}

  // `clue` is one of Clues(), and ends at that offset of the text.
  void Add(const Clue& clue, size_t end) {
    const Clue*& best = best_[static_cast<size_t>(clue.trait)];
    const size_t start = end - clue.text.size();
    if (best != nullptr && best <= &clue) return;
    if (clue.trait != Trait::kRobot && IsInsideWord(start)) return;
    best = &clue;
    if (clue.trait == Trait::kBrowser) browser_start_ = start;
  }

  Agent Conclude() const {
    return Reconciled({.bot = Value(Trait::kRobot) != 0,
                       .device = Value(Trait::kDevice),
                       .browser = Value(Trait::kBrowser),
                       .system = Value(Trait::kSystem)});
  }

  // The text without what an app added to its web view's. That part is free-form, and may well
  // look like a bot's: "FBMF/Google", "Channel/googleplay", "NewsArticle".
  std::string_view BeforeApp() const {
    const bool web_view = IsInApp(Value(Trait::kBrowser)) &&
                          text_.substr(0, browser_start_).find("AppleWebKit/") != std::string::npos;
    return web_view ? text_.substr(0, browser_start_) : text_;
  }

 private:
  bool IsInsideWord(size_t at) const {
    return at > 0 && absl::ascii_isalpha(text_[at]) && absl::ascii_isalpha(text_[at - 1]);
  }

  uint8_t Value(Trait trait) const {
    const Clue* best = best_[static_cast<size_t>(trait)];
    return best == nullptr ? 0 : best->value;
  }

  std::string_view text_;
  std::array<const Clue*, 4> best_{};
  size_t browser_start_ = 0;
};

// The bots' keywords and then the clues, so that one pass finds both.
std::vector<std::string> AllWords(const BotPatterns& bots) {
  std::vector<std::string> words = bots.keywords();
  for (const Clue& clue : Clues()) words.emplace_back(clue.text);
  return words;
}

}  // namespace

struct AgentClassifier::Patterns {
  BotPatterns bots{EmbeddedBotPatterns()};
  Keywords words{AllWords(bots)};

  // The bots' keywords in the current text, in order and each once, and where each first ends.
  std::vector<uint16_t> present;
  std::vector<uint16_t> ends = std::vector<uint16_t>(bots.keywords().size());

  Evidence Scan(std::string_view text) {
    for (const uint16_t word : present) ends[word] = 0;
    present.clear();
    Evidence evidence(text);
    words.Scan(text, [&, clues = Clues()](uint16_t word, size_t end) {
      if (word >= ends.size()) {
        evidence.Add(clues[word - ends.size()], end);
      } else if (ends[word] == 0) {
        ends[word] = end;
        present.push_back(word);
      }
    });
    return evidence;
  }

  // `prefix` is the start of the text that was last scanned.
  bool IsBot(std::string_view prefix) const {
    const auto past =
        std::ranges::find_if(present, [&](uint16_t word) { return ends[word] > prefix.size(); });
    return bots.Match(prefix, {present.begin(), past});
  }
};

AgentClassifier::AgentClassifier() : patterns_(std::make_unique<Patterns>()) {}
AgentClassifier::~AgentClassifier() = default;

Agent AgentClassifier::Classify(std::string_view user_agent) {
  const std::string_view text = Trim(user_agent.substr(0, kMaxAgentBytes));
  if (text.empty()) return {.bot = true};
  const Evidence evidence = patterns_->Scan(text);
  Agent agent = evidence.Conclude();
  agent.bot = agent.bot || patterns_->IsBot(evidence.BeforeApp());
  return agent;
}

}  // namespace terse::visitors
