// What the readers of settings and of the list of nodes share: keys, values and places in a file.
#pragma once

#include <string>
#include <string_view>

#include <toml++/toml.h>

#include "terse/base/status.h"

namespace terse::node {

// The keys that only a file can set, and that are not among the Settings.
inline constexpr std::string_view kNodesKey = "cluster.nodes";
inline constexpr std::string_view kNodeNameKey = "cluster.nodes.name";
inline constexpr std::string_view kNodeAddressKey = "cluster.nodes.address";
inline constexpr std::string_view kNodeSlotKey = "cluster.nodes.slot";

// The key without its section.
inline std::string_view NameOf(std::string_view key) { return key.substr(key.rfind('.') + 1); }
// The error for `key`, which names the nearest known one.
Status UnknownKey(std::string_view key);

// A string or a whole number, as a variable would give it.
StatusOr<std::string> ScalarText(const toml::node& value);
// "FILE:LINE".
std::string PlaceOf(const toml::source_region& source, const std::string& path);

}  // namespace terse::node
