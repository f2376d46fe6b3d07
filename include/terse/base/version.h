#pragma once

#include <string_view>

namespace terse {

inline constexpr std::string_view kVersion = "0.1.0-dev";

}  // namespace terse
