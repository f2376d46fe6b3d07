// The simulation's only source of chance.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "terse/base/clock.h"
#include "terse/base/random.h"

namespace terse::simulation {

// SplitMix64, so that a seed means the same with every standard library. Two throws must not be
// arguments of one call: compilers evaluate those in different orders.
class Dice final : public Entropy {
 public:
  explicit Dice(uint64_t seed) : state_(seed) {}

  uint64_t Next() {
    uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31);
  }

  uint64_t Below(uint64_t bound) { return Next() % bound; }
  bool OneIn(uint64_t odds) { return Below(odds) == 0; }
  uint64_t Between(uint64_t least, uint64_t most) { return least + Below(most - least + 1); }
  Duration Between(Duration least, Duration most) {
    return least + Duration(Below((most - least).count() + 1));
  }
  // Short spans are far likelier than long ones.
  Duration UpTo(Duration most) {
    const uint64_t halvings = Below(8);
    return Between(Duration::zero(), most / (1 << halvings));
  }
  template <typename Items>
  auto& Pick(Items& items) {
    return items[Below(std::size(items))];
  }

  void Fill(std::span<std::byte> out) override {
    for (std::byte& byte : out) byte = static_cast<std::byte>(Next());
  }

 private:
  uint64_t state_;
};

}  // namespace terse::simulation
