// libFuzzer target for aliases and for the names in paths.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string_view>

#include "../links/name_invariants.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view broken =
      terse::links::BrokenNameInvariant({reinterpret_cast<const char*>(data), size});
  if (broken.empty()) return 0;
  std::cerr << "This does not hold: " << broken << '\n';
  std::abort();
}
