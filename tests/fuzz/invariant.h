#pragma once

#include <cstdlib>
#include <iostream>
#include <string_view>

namespace terse::testing {

// Ends the fuzzer, which then saves its input.
inline void Require(bool holds, std::string_view invariant) {
  if (holds) return;
  std::cerr << "This does not hold: " << invariant << '\n';
  std::abort();
}

}  // namespace terse::testing
