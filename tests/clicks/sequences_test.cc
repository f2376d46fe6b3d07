#include "clicks/sequences.h"

#include <algorithm>
#include <numeric>
#include <random>
#include <set>

#include <catch2/catch.hpp>

namespace terse::clicks {
namespace {

TEST_CASE("Segments are remembered in whatever order they come", "[clicks]") {
  std::vector<uint64_t> order(60);
  std::iota(order.begin(), order.end(), 1);
  std::ranges::shuffle(order, std::mt19937_64(GENERATE(1, 2, 3)));
  Sequences sequences;
  std::set<uint64_t> added;
  for (const uint64_t sequence : order) {
    sequences.Add(sequence);
    added.insert(sequence);
    sequences = Sequences::Decode(sequences.Encode());
    for (uint64_t i = 0; i < 62; ++i) REQUIRE(sequences.Has(i) == added.contains(i));
  }
  CHECK(sequences.Encode() == "\x01\x3c");
}

}  // namespace
}  // namespace terse::clicks
