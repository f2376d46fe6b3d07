// Every setting, declared once.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "terse/base/status.h"
#include "terse/node/config.h"

namespace terse::node {

struct Setting {
  std::string_view key;  // "section.name", or a bare name at the top of the file.
  // From text as a flag or a variable gives it; a list is separated by commas.
  std::function<Status(std::string_view text, Config& config)> set;
  // As a TOML value.
  std::function<std::string(Config config)> print;
  bool is_list = false;
};

// In the order of a printed file.
std::span<const Setting> Settings();

// 1 to 63 ASCII letters, digits, '-', '_' and '.'.
bool IsPlainName(std::string_view text);
Status CheckNodeName(std::string_view name);

}  // namespace terse::node
