// The links that every server holds, and codes that none of them has.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <absl/container/flat_hash_set.h>

#include "load/random.h"

namespace terse::bench {

struct Link {
  std::string code;
  std::string url;
};

// Seeds for UrlMaker: the links that are loaded first, and those that are created under measure.
inline constexpr uint64_t kLoadedUrlsSeed = 10;
inline constexpr uint64_t kCreatedUrlsSeed = 11;

// The place among `count` links of the one with this `rank` in popularity. Multiplying by a prime
// above any count permutes them, so that popular links were not created, and so stored, together.
inline uint64_t Scatter(uint64_t rank, uint64_t count) { return rank * 2'654'435'761 % count; }

double MeanUrlBytes(std::span<const Link> links);

// Removes links whose code differs from an earlier one by case alone, about ten in a million.
// nginx's map cannot tell them apart.
void DropCaseTwins(std::vector<Link>& links);

// Makes codes that look generated, and differ from each other and from those of `taken` by more
// than case.
class CodeMaker {
 public:
  explicit CodeMaker(std::span<const Link> taken);

  std::string Next();

 private:
  Random random_{12};
  absl::flat_hash_set<size_t> taken_;  // Hashes of the lower-case codes.
};

}  // namespace terse::bench
