// Seeded randomness, so that every server and every run gets the same work.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace terse::bench {

inline constexpr std::string_view kDigits = "0123456789";
inline constexpr std::string_view kHex = "0123456789abcdef";
inline constexpr std::string_view kBase62 =
    "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

// SplitMix64: a few instructions a number, and the same on every standard library.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t Next() {
    uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  size_t Below(size_t bound) { return Next() % bound; }
  size_t Between(size_t least, size_t most) { return least + Below(most - least + 1); }
  // In [0, 1).
  double Fraction() { return static_cast<double>(Next() >> 11) * 0x1p-53; }
  bool Chance(double probability) { return Fraction() < probability; }
  double Exponential(double mean) { return -mean * std::log1p(-Fraction()); }

  // A rank below `bound`, with a probability that falls as 1 / rank.
  size_t Zipf(size_t bound) {
    const double rank = std::pow(static_cast<double>(bound + 1), Fraction());
    return std::min(static_cast<size_t>(rank), bound) - 1;
  }

  const auto& Pick(const auto& items) { return items[Below(items.size())]; }
  const auto& PickPopular(const auto& items) { return items[Zipf(items.size())]; }

  std::string Token(std::string_view alphabet, size_t length) {
    std::string token(length, ' ');
    for (char& letter : token) letter = Pick(alphabet);
    return token;
  }

 private:
  uint64_t state_;
};

}  // namespace terse::bench
