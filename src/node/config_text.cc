#include "node/config_text.h"

#include <vector>

#include <absl/strings/ascii.h>

#include "node/settings.h"
#include "terse/base/text.h"

namespace terse::node {
namespace {

// A key under the wrong section, or under none, is nearer to its namesakes than to anything else.
std::string_view NearestKey(std::string_view key) {
  const std::string lower = absl::AsciiStrToLower(ToAbsl(key));
  std::vector<std::string_view> keys = {kNodesKey, kNodeNameKey, kNodeAddressKey, kNodeSlotKey};
  for (const Setting& setting : Settings()) keys.push_back(setting.key);
  std::vector<std::string_view> namesakes = keys;
  std::erase_if(namesakes, [&](std::string_view known) { return NameOf(known) != NameOf(lower); });
  return Nearest(lower, namesakes.empty() ? keys : namesakes);
}

}  // namespace

Status UnknownKey(std::string_view key) {
  return Invalid(
      StrFormat("unknown key %s; the nearest is %s", Quote(key), Quote(NearestKey(key))));
}

StatusOr<std::string> ScalarText(const toml::node& value) {
  if (const auto* text = value.as_string()) return text->get();
  if (const auto* number = value.as_integer()) return std::to_string(number->get());
  return Invalid("must be a string in quotes or a whole number");
}

std::string PlaceOf(const toml::source_region& source, const std::string& path) {
  return StrFormat("%s:%d", path, source.begin.line);
}

}  // namespace terse::node
