// Compares destinations with Node's URL parser, over the inputs of the web-platform-tests.
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <regex>
#include <string>
#include <string_view>
#include <vector>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/ascii.h>
#include <boost/json.hpp>
#include <catch2/catch.hpp>

#include "terse/base/text.h"
#include "terse/links/destination.h"

namespace terse::links {
namespace {

namespace fs = std::filesystem;
namespace json = boost::json;

// Turns each [input, location] into how Node reads the input, then the location: alone, and as a
// redirect from an http and an https shortener. Null stands for a URL that Node rejects.
constexpr std::string_view kScript = R"js(
  const read = (text, base) => { try {
    const {href, hostname, port, pathname} = new URL(text, base);
    return {href, hostname, port, pathname};
  } catch { return null; } };
  const bases = [undefined, "http://s.example/a", "https://s.example/a"];
  console.log(JSON.stringify(JSON.parse(require("fs").readFileSync(0, "utf8")).map(
      ([input, location]) => [read(input), ...bases.map(base => read(location, base))])));
)js";

json::array ReadJson(const fs::path& path) {
  std::ifstream file(path);
  INFO(path);
  REQUIRE(file.is_open());
  return json::parse(std::string(std::istreambuf_iterator<char>(file), {})).as_array();
}

json::array AskNode(const json::array& questions) {
  std::string folder = fs::temp_directory_path() / "terse-wpt-XXXXXX";
  REQUIRE(mkdtemp(folder.data()) != nullptr);
  const absl::Cleanup remove = [&folder] { fs::remove_all(folder); };
  std::ofstream(folder + "/in") << questions;
  const std::string command = StrFormat("cd '%s' && node -e '%s' <in >out", folder, kScript);
  REQUIRE(std::system(command.c_str()) == 0);
  return ReadJson(folder + "/out");
}

std::string Field(const json::value& object, const char* name) {
  return json::value_to<std::string>(object.at(name));
}

// The file's absolute http and https URLs, once each `input` is put between `before` and `after`.
std::vector<std::string> ReadInputs(const fs::path& path, const char* before, const char* after) {
  const std::regex web("^[^!-~]*https?:", std::regex::icase);
  std::vector<std::string> inputs;
  for (const json::value& entry : ReadJson(path)) {
    if (!entry.is_object()) continue;  // A comment.
    std::string input = before + Field(entry, "input") + after;
    if (std::regex_search(input, web)) inputs.push_back(std::move(input));
  }
  return inputs;
}

bool HasControlInside(std::string_view input) {
  const auto blank = [](uint8_t c) { return c <= ' '; };
  while (!input.empty() && blank(input.front())) input.remove_prefix(1);
  while (!input.empty() && blank(input.back())) input.remove_suffix(1);
  return std::ranges::any_of(input, absl::ascii_iscntrl);
}

std::string_view WithoutTrailingDot(std::string_view host) {
  return host.substr(0, host.size() - (host.ends_with('.') ? 1 : 0));
}

bool FitsDns(std::string_view name) {
  return name.size() <= 253 && std::ranges::all_of(Split(name, '.'), [](std::string_view label) {
           return !label.empty() && label.size() <= 63;
         });
}

// Why Terse may refuse `input`, in which Node found `host`. Empty if it may not.
std::string StatedRefusal(std::string_view input, std::string_view host) {
  if (HasControlInside(input)) return "a control character inside";
  if (!FitsDns(WithoutTrailingDot(host))) return "a name that DNS cannot hold";
  if (input.find("\u1E9E") != std::string_view::npos) return "a capital sharp s in the host";
  if (host == "xn--a---kp0a" || host == "xn----xhn") return "a hyphen that IDNA forbids";
  return "";
}

// Node also encodes a few ASCII characters in a path, and which ones depends on its version.
std::string Decoded(std::string_view path) {
  std::string decoded;
  AppendPercentDecoded(decoded, path);
  return decoded;
}

void CheckSamePlace(const std::string& location, const json::array& readings) {
  const json::value& original = readings.front();
  CAPTURE(location);
  for (size_t i = 1; i < readings.size(); ++i) CHECK(readings[i] == original);
  const std::optional<WebAddress> address = WebAddressOf(location);
  REQUIRE(address);
  CHECK(address->host == WithoutTrailingDot(Field(original, "hostname")));
  CHECK((address->port ? std::to_string(*address->port) : "") == Field(original, "port"));
  CHECK(Decoded(address->path) == Decoded(Field(original, "pathname")));
}

// Checks one input against Node's `readings` of it, and names the outcome.
std::string Compare(const std::string& input, const json::array& readings) {
  const StatusOr<Destination> parsed = ParseDestination(input);
  INFO(Printable(input) << ": " << parsed.status());
  if (readings.front().is_null()) {
    CHECK_FALSE(parsed.ok());
    return "refused, as by Node";
  }
  if (parsed.ok()) {
    CheckSamePlace(parsed->location(), readings);
    return "accepted";
  }
  const std::string reason = StatedRefusal(input, Field(readings.front(), "hostname"));
  CHECK_FALSE(reason.empty());
  return "refused for " + reason;
}

TEST_CASE("A browser ends up where the original URL would take it", "[destination][wpt]") {
  const char* data = std::getenv("TERSE_TEST_DATA");
  if (data == nullptr) {
    WARN("Skipped: set TERSE_TEST_DATA to the folder that holds wpt-url/");
    return;
  }
  const auto [file, before, after] = GENERATE(table<const char*, const char*, const char*>(
      {{"urltestdata.json", "", ""}, {"toascii.json", "https://", "/x"}}));
  const std::vector<std::string> inputs =
      ReadInputs(fs::path(data) / "wpt-url" / file, before, after);
  json::array questions;
  for (const std::string& input : inputs) {
    const Destination destination = ParseDestination(input).value_or(Destination());
    questions.push_back(json::array{input, destination.location()});
  }
  const json::array answers = AskNode(questions);
  REQUIRE(answers.size() == inputs.size());

  std::map<std::string, int> outcomes;
  for (size_t i = 0; i < inputs.size(); ++i) ++outcomes[Compare(inputs[i], answers[i].as_array())];
  for (const auto& [outcome, count] : outcomes) {
    UNSCOPED_INFO("Total in " << file << ": " << count << " " << outcome);  // Shown by --success.
  }
  CHECK(outcomes["accepted"] > 0);
}

}  // namespace
}  // namespace terse::links
