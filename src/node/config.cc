#include "terse/node/config.h"

#include <algorithm>
#include <filesystem>
#include <vector>

#include <absl/strings/ascii.h>
#include <toml++/toml.h>

#include "node/cluster_config.h"
#include "node/config_text.h"
#include "node/settings.h"
#include "terse/base/files.h"
#include "terse/base/text.h"

namespace terse::node {
namespace {

constexpr size_t kMaxFileBytes = kMiB;

// What the sources have said so far.
struct Draft {
  Config config;
  Origins origins;
};

std::string_view SectionOf(std::string_view key) {
  return key.substr(0, key.find('.') == std::string_view::npos ? 0 : key.find('.'));
}

std::string VariableOf(std::string_view key) {
  std::string name = "TERSE_" + absl::AsciiStrToUpper(ToAbsl(key));
  std::ranges::replace(name, '.', '_');
  return name;
}

StatusOr<const Setting*> FindSetting(std::string_view key) {
  const auto found = std::ranges::find(Settings(), key, &Setting::key);
  if (found != Settings().end()) return &*found;
  return UnknownKey(key);
}

StatusOr<std::string> TextOf(const toml::node& value, const Setting& setting) {
  if (!setting.is_list || value.is_string() || value.is_integer()) return ScalarText(value);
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
                  Draft& draft) {
  for (const auto& [name, value] : table) {
    const std::string key = section + (section.empty() ? "" : ".") + std::string(name.str());
    const auto in_it = [&key](const Setting& setting) { return SectionOf(setting.key) == key; };
    const toml::table* inner = value.as_table();
    if (key == kNodesKey) {
      draft.origins[key] = PlaceOf(value.source(), path);
      TERSE_ASSIGN(draft.config.cluster.nodes, ParseNodes(value, path));
    } else if (inner != nullptr && (!inner->empty() || std::ranges::any_of(Settings(), in_it))) {
      TERSE_TRY(ApplyTable(*inner, key, path, draft));
    } else {
      draft.origins[key] = PlaceOf(name.source(), path);
      TERSE_TRY(Within(draft.origins[key], SetFromFile(key, value, draft.config)));
    }
  }
  return OkStatus();
}

// The parser's own words for a missing pair of quotes are about times and integers, and for a
// missing pair of brackets about redefined tables.
std::string_view AdviceOn(std::string_view line) {
  if (Trim(line).starts_with("[cluster.nodes]") || Trim(line).starts_with("[[cluster.node]]")) {
    return "; each node needs its own [[cluster.nodes]], with double brackets";
  }
  const size_t equals = line.find('=');
  if (equals == std::string_view::npos) return "";
  const std::string_view value = Trim(line.substr(equals + 1));
  if (value.find_first_of("\"'") != std::string_view::npos || ParseUnsigned(value)) return "";
  return "; any value but a whole number needs straight quotes, as in \"30s\"";
}

Status ApplyFile(const std::string& path, Draft& draft) {
  Config& config = draft.config;
  TERSE_ASSIGN(const std::string text, ReadFile(path, kMaxFileBytes));
  try {
    const toml::table file = toml::parse(text);
    TERSE_TRY(ApplyTable(file, "", path, draft));
    // So that the server and the command line agree, wherever each is run from.
    const std::filesystem::path folder = std::filesystem::absolute(path).parent_path();
    if (file.contains("data_dir")) config.data_dir = folder / config.data_dir;
    for (std::string* given :
         {&config.clicks.geoip, &config.clicks.archive_dir, &config.cluster_secret_file}) {
      if (!given->empty()) *given = folder / *given;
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
Status ApplyVariable(const std::string& name, const std::string& value, Draft& draft) {
  std::vector<std::string> neighbours;
  for (const Setting& setting : Settings()) {
    if (name == VariableOf(setting.key)) {
      draft.origins[std::string(setting.key)] = name;
      return Within(name, setting.set(value, draft.config));
    }
    if (name.starts_with(VariableOf(SectionOf(setting.key)) + '_') ||
        name == VariableOf(NameOf(setting.key))) {
      neighbours.push_back(VariableOf(setting.key));
    }
  }
  if (neighbours.empty()) return OkStatus();
  const std::vector<std::string_view> known(neighbours.begin(), neighbours.end());
  return Invalid(StrFormat("unknown variable %s; the nearest is %s", name, Nearest(name, known)));
}

StatusOr<Draft> Merge(const ConfigSources& sources) {
  Draft draft;
  if (sources.file) TERSE_TRY(ApplyFile(*sources.file, draft));
  for (const auto& [name, value] : sources.environment)
    TERSE_TRY(ApplyVariable(name, value, draft));
  for (const auto& [key, value] : sources.flags) {
    TERSE_ASSIGN(const Setting* setting, FindSetting(key));
    TERSE_TRY(Within(key, setting->set(value, draft.config)));
    draft.origins.erase(key);
  }
  return draft;
}

}  // namespace

StatusOr<Config> LoadConfig(const ConfigSources& sources) {
  TERSE_ASSIGN(Draft draft, Merge(sources));
  Config& config = draft.config;
  TERSE_TRY(CompleteCluster(config, draft.origins));
  if (config.listen.wildcard() && config.links.public_url.empty()) {
    return Invalid(
        StrFormat("http.public_url (--public-url) is required to listen on %s, since "
                  "short links need an address that visitors can reach",
                  config.listen.ToString()));
  }
  if (!config.clicks.archive_dir.empty() && config.clicks.retention < std::chrono::days(2)) {
    return Invalid(
        "analytics.archive_dir needs an analytics.click_retention of at least 2d, since "
        "a day is archived once it is over");
  }
  return config;
}

StatusOr<std::string> FindSocket(const ConfigSources& sources) {
  TERSE_ASSIGN(const Draft draft, Merge(sources));
  return draft.config.socket_path();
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
  return out + PrintNodes(config.cluster.nodes);
}

}  // namespace terse::node
