// The public data sets in $TERSE_TEST_DATA.
#pragma once

#include <cstdlib>
#include <optional>
#include <string>

#include <catch2/catch.hpp>

namespace terse::visitors {

// The path of `name` there. Without the data, it warns and gives nothing.
inline std::optional<std::string> TestData(const std::string& name) {
  if (const char* folder = std::getenv("TERSE_TEST_DATA")) return folder + ("/" + name);
  WARN("Skipped: set TERSE_TEST_DATA to the folder that holds " << name);
  return std::nullopt;
}

}  // namespace terse::visitors
