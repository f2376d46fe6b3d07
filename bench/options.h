// What the command line can change.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace terse::bench {

struct Options {
  std::string terse;              // The program to measure.
  std::vector<std::string> only;  // Names of rows; empty means all.
  std::string temp_dir = "/var/tmp";
  uint64_t links = 1'000'000;
  uint64_t large_links = 10'000'000;
  uint64_t clicks = 10'000'000;
  size_t rounds = 7;
  double seconds = 0.5;  // Of one server's turn in a round.
};

}  // namespace terse::bench
