// libFuzzer target for ParseDestination and WebAddressOf.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string>
#include <string_view>

#include "../links/destination_invariants.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string input(reinterpret_cast<const char*>(data), size);
  // The prefixes take the fuzzer past the scheme check without a seed corpus.
  for (const char* prefix : {"", "https://", "app:"}) {
    const std::string_view broken = terse::links::BrokenInvariant(prefix + input);
    if (broken.empty()) continue;
    std::cerr << "With the prefix \"" << prefix << "\", this does not hold: " << broken << '\n';
    std::abort();
  }
  return 0;
}
