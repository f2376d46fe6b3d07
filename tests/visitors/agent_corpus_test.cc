// Compares the classifier with the labels of isbot's and uap-core's contributors.
#include <map>
#include <string>
#include <vector>

#include <absl/strings/str_replace.h>
#include <catch2/catch.hpp>

#include "terse/base/files.h"
#include "terse/base/text.h"
#include "terse/base/units.h"
#include "terse/visitors/agent.h"
#include "test_data.h"

namespace terse::visitors {
namespace {

// From uap-core's name for a family to ours, where they differ.
using Renames = std::map<std::string, std::string>;

// A YAML scalar on one line.
std::string Scalar(std::string_view text) {
  text = Trim(text);
  if (!text.starts_with('\'') && !text.starts_with('"')) return std::string(text);
  const absl::string_view inner = ToAbsl(text.substr(1, text.rfind(text[0]) - 1));
  if (text[0] == '\'') return absl::StrReplaceAll(inner, {{"''", "'"}});
  return absl::StrReplaceAll(inner, {{"\\\"", "\""}, {"\\\\", "\\"}});
}

// The value on each line that begins with `key`.
std::vector<std::string> Values(const std::string& path, std::string_view key) {
  const std::string yaml = ReadFile(path, kMiB).value();
  std::vector<std::string> values;
  for (const std::string_view line : Split(yaml, '\n')) {
    if (Trim(line).starts_with(key)) values.push_back(Scalar(Trim(line).substr(key.size())));
  }
  return values;
}

struct Score {
  void Add(const std::string& agent, std::string_view found, std::string_view expected) {
    ++total;
    if (found == expected) {
      ++right;
    } else {
      misses += StrFormat("%s, not %s: %s\n", found, expected, agent);
    }
  }

  void Require(double share) const {
    INFO(misses);
    CAPTURE(right, total);
    REQUIRE(total > 200);
    CHECK(right >= share * total);
  }

  int right = 0;
  int total = 0;
  std::string misses;
};

// Over the agents whose family has a name here.
Score Agreement(const std::string& path, uint8_t Agent::* trait,
                std::string_view (*name_of)(uint32_t), Renames ours) {
  for (uint32_t i = 1; name_of(i) != "unknown"; ++i) ours.emplace(name_of(i), name_of(i));
  const std::vector<std::string> agents = Values(path, "- user_agent_string:");
  const std::vector<std::string> families = Values(path, "family:");
  REQUIRE(agents.size() == families.size());
  AgentClassifier classifier;
  Score score;
  for (size_t i = 0; i < agents.size(); ++i) {
    if (!ours.contains(families[i])) continue;
    score.Add(agents[i], name_of(classifier.Classify(agents[i]).*trait), ours[families[i]]);
  }
  return score;
}

TEST_CASE("Bots and people are told apart as isbot's lists have them", "[agent][corpus]") {
  const std::optional<std::string> folder = TestData("isbot/");
  if (!folder) return;
  const auto [file, expected] = GENERATE(
      table<const char*, const char*>({{"browsers.yml", "person"}, {"crawlers.yml", "bot"}}));
  AgentClassifier classifier;
  Score score;
  for (const std::string& agent : Values(*folder + file, "- ")) {
    score.Add(agent, classifier.Classify(agent).bot ? "bot" : "person", expected);
  }
  score.Require(0.98);
}

TEST_CASE("Browsers agree with uap-core", "[agent][corpus]") {
  const std::optional<std::string> path = TestData("uap-core/test_ua.yaml");
  if (!path) return;
  const Renames renames = {{"Amazon Silk", "Silk"},
                           {"Android", "Android Browser"},
                           {"Baidu Browser", "Baidu"},
                           {"Baidu Explorer", "Baidu"},
                           {"Chrome Mobile", "Chrome"},
                           {"Chrome Mobile iOS", "Chrome"},
                           {"Chrome Mobile WebView", "Android WebView"},
                           {"Chromium", "Chrome"},
                           {"DuckDuckGo Mobile", "DuckDuckGo"},
                           {"Ecosia Android", "Ecosia"},
                           {"Ecosia iOS", "Ecosia"},
                           {"Edge Mobile", "Edge"},
                           {"Facebook Messenger", "Messenger"},
                           {"Firefox Beta", "Firefox"},
                           {"Firefox Mobile", "Firefox"},
                           {"Firefox iOS", "Firefox"},
                           {"Google", "Google app"},
                           {"HeyTap Browser", "Oppo Browser"},
                           {"IE", "Internet Explorer"},
                           {"IE Mobile", "Internet Explorer"},
                           {"MiuiBrowser", "Mi Browser"},
                           {"Mobile Safari", "Safari"},
                           {"Mobile Safari UI/WKWebView", "iOS WebView"},
                           {"Opera Coast", "Opera"},
                           {"Opera GX", "Opera"},
                           {"Opera Mini", "Opera"},
                           {"Opera Mobile", "Opera"},
                           {"Opera Neon", "Opera"},
                           {"Opera Tablet", "Opera"},
                           {"Opera Touch", "Opera"},
                           {"QQ Browser Mini", "QQ Browser"},
                           {"QQ Browser Mobile", "QQ Browser"},
                           {"Twitter", "X"},
                           {"VivoBrowser", "Vivo Browser"},
                           {"WeChat Browser", "WeChat"}};
  Agreement(*path, &Agent::browser, BrowserName, renames).Require(0.9);
}

TEST_CASE("Systems agree with uap-core", "[agent][corpus]") {
  const std::optional<std::string> path = TestData("uap-core/test_os.yaml");
  if (!path) return;
  const Renames renames = {{"BlackBerry OS", "BlackBerry"},
                           {"BlackBerry Tablet OS", "BlackBerry"},
                           {"Chrome OS", "ChromeOS"},
                           {"Debian", "Linux"},
                           {"FreeBSD", "BSD"},
                           {"Gentoo", "Linux"},
                           {"Mac OS", "macOS"},
                           {"Mac OS X", "macOS"},
                           {"Mandriva", "Linux"},
                           {"NetBSD", "BSD"},
                           {"OpenBSD", "BSD"},
                           {"Red Hat", "Linux"},
                           {"Symbian OS", "Symbian"},
                           {"Ubuntu", "Linux"},
                           {"Web0S", "webOS"},
                           {"Windows Mobile", "Windows Phone"}};
  Agreement(*path, &Agent::system, SystemName, renames).Require(0.9);
}

}  // namespace
}  // namespace terse::visitors
