#include "terse/node/config.h"

#include <algorithm>
#include <filesystem>
#include <vector>

#include <absl/strings/ascii.h>
#include <toml++/toml.h>

#include "node/settings.h"
#include "terse/base/files.h"
#include "terse/base/text.h"

namespace terse::node {
namespace {

constexpr size_t kMaxFileBytes = kMiB;

std::string_view SectionOf(std::string_view key) {
  return key.substr(0, key.find('.') == std::string_view::npos ? 0 : key.find('.'));
}

std::string VariableOf(std::string_view key) {
  std::string name = "TERSE_" + absl::AsciiStrToUpper(ToAbsl(key));
  std::ranges::replace(name, '.', '_');
  return name;
}

std::string_view NameOf(std::string_view key) { return key.substr(key.rfind('.') + 1); }

// A key under the wrong section, or under none, is nearer to its namesake than to anything else.
std::string_view NearestKey(std::string_view key) {
  const std::string lower = absl::AsciiStrToLower(ToAbsl(key));
  std::vector<std::string_view> keys;
  for (const Setting& setting : Settings()) {
    if (NameOf(setting.key) == NameOf(lower)) return setting.key;
    keys.push_back(setting.key);
  }
  return Nearest(lower, keys);
}

StatusOr<const Setting*> FindSetting(std::string_view key) {
  const auto found = std::ranges::find(Settings(), key, &Setting::key);
  if (found != Settings().end()) return &*found;
  return Invalid(
      StrFormat("unknown key %s; the nearest is %s", Quote(key), Quote(NearestKey(key))));
}

StatusOr<std::string> TextOf(const toml::node& value, const Setting& setting) {
  if (const auto* text = value.as_string()) return text->get();
  if (const auto* number = value.as_integer()) return std::to_string(number->get());
  if (!setting.is_list) return Invalid("must be a string in quotes or a whole number");
  const toml::array* items = value.as_array();
  if (items == nullptr || (!items->empty() && !items->is_homogeneous<std::string>())) {
    return Invalid("must be a list of strings");
  }
  std::string joined;
  for (const toml::node& item : *items)
    joined += (joined.empty() ? "" : ",") + item.ref<std::string>();
  return joined;
}

Status SetFromFile(const std::string& key, const toml::node& value, Config& config) {
  TERSE_ASSIGN(const Setting* setting, FindSetting(key));
  const StatusOr<std::string> text = TextOf(value, *setting);
  return Within(key, text.ok() ? setting->set(*text, config) : text.status());
}

Status ApplyTable(const toml::table& table, const std::string& section, const std::string& path,
                  Config& config) {
  for (const auto& [name, value] : table) {
    const std::string key = section + (section.empty() ? "" : ".") + std::string(name.str());
    const auto in_it = [&key](const Setting& setting) { return SectionOf(setting.key) == key; };
    const toml::table* inner = value.as_table();
    if (inner != nullptr && (!inner->empty() || std::ranges::any_of(Settings(), in_it))) {
      TERSE_TRY(ApplyTable(*inner, key, path, config));
    } else {
      TERSE_TRY(Within(StrFormat("%s:%d", path, name.source().begin.line),
                       SetFromFile(key, value, config)));
    }
  }
  return OkStatus();
}

// The parser's own words for a missing pair of quotes are about times and integers.
std::string_view AdviceOn(std::string_view line) {
  const size_t equals = line.find('=');
  if (equals == std::string_view::npos) return "";
  const std::string_view value = Trim(line.substr(equals + 1));
  if (value.find_first_of("\"'") != std::string_view::npos || ParseUnsigned(value)) return "";
  return "; any value but a whole number needs straight quotes, as in \"30s\"";
}

Status ApplyFile(const std::string& path, Config& config) {
  TERSE_ASSIGN(const std::string text, ReadFile(path, kMaxFileBytes));
  try {
    const toml::table file = toml::parse(text);
    TERSE_TRY(ApplyTable(file, "", path, config));
    // So that the server and the command line agree, wherever each is run from.
    if (file.contains("data_dir")) {
      config.data_dir = std::filesystem::absolute(path).parent_path() / config.data_dir;
    }
    return OkStatus();
  } catch (const toml::parse_error& error) {
    const size_t number = error.source().begin.line;
    const std::vector<std::string_view> lines = Split(text, '\n');
    return Malformed(StrFormat("%s:%d: %s%s", path, number, error.description(),
                               number - 1 < lines.size() ? AdviceOn(lines[number - 1]) : ""));
  }
}

// Other programs set TERSE_ variables too, so the only ones checked are those that start like a
// section, and those that lack nothing but the section.
Status ApplyVariable(const std::string& name, const std::string& value, Config& config) {
  std::vector<std::string> neighbours;
  for (const Setting& setting : Settings()) {
    if (name == VariableOf(setting.key)) return Within(name, setting.set(value, config));
    if (name.starts_with(VariableOf(SectionOf(setting.key)) + '_') ||
        name == VariableOf(NameOf(setting.key))) {
      neighbours.push_back(VariableOf(setting.key));
    }
  }
  if (neighbours.empty()) return OkStatus();
  const std::vector<std::string_view> known(neighbours.begin(), neighbours.end());
  return Invalid(StrFormat("unknown variable %s; the nearest is %s", name, Nearest(name, known)));
}

StatusOr<Config> Merge(const ConfigSources& sources) {
  Config config;
  if (sources.file) TERSE_TRY(ApplyFile(*sources.file, config));
  for (const auto& [name, value] : sources.environment)
    TERSE_TRY(ApplyVariable(name, value, config));
  for (const auto& [key, value] : sources.flags) {
    TERSE_ASSIGN(const Setting* setting, FindSetting(key));
    TERSE_TRY(Within(key, setting->set(value, config)));
  }
  return config;
}

}  // namespace

StatusOr<Config> LoadConfig(const ConfigSources& sources) {
  TERSE_ASSIGN(Config config, Merge(sources));
  if (config.listen.wildcard() && config.links.public_url.empty()) {
    return Invalid(
        StrFormat("http.public_url (--public-url) is required to listen on %s, since "
                  "short links need an address that visitors can reach",
                  config.listen.ToString()));
  }
  return config;
}

StatusOr<std::string> FindSocket(const ConfigSources& sources) {
  TERSE_ASSIGN(const Config config, Merge(sources));
  return config.socket_path();
}

std::string PrintConfig(const Config& config) {
  std::string out;
  std::string_view section;
  for (const Setting& setting : Settings()) {
    if (std::exchange(section, SectionOf(setting.key)) != SectionOf(setting.key)) {
      out += StrFormat("\n[%s]\n", section);
    }
    out += StrFormat("%s = %s\n", NameOf(setting.key), setting.print(config));
  }
  return out;
}

}  // namespace terse::node
