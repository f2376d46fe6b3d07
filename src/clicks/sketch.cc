#include "clicks/sketch.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include <boost/sort/pdqsort/pdqsort.hpp>

namespace terse::clicks {
namespace {

// From Ertl, "New cardinality estimation algorithms for HyperLogLog sketches": the weight of the
// empty registers, which makes one estimator right for small and large counts alike.
double Sigma(double share) {
  double sum = share;
  for (double weight = 1, before = -1; sum != before; weight *= 2) {
    share *= share;
    before = std::exchange(sum, sum + (share * weight));
  }
  return sum;
}

}  // namespace

Register Sketch::RegisterOf(uint64_t hash) {
  const uint32_t value = std::min<uint32_t>(std::countr_zero(hash) + 1, kValueMask);
  return static_cast<Register>((hash >> (64 - kIndexBits)) << kValueBits) | value;
}

uint64_t Sketch::Estimate() const {
  // So few hardly ever share a register, and most links have so few.
  if (used_.size() < 128) return used_.size();
  double sum = kRegisters * Sigma(1 - (static_cast<double>(used_.size()) / kRegisters));
  for (const uint16_t index : used_) sum += 1.0 / static_cast<double>(1ULL << values_[index]);
  return std::llround(kRegisters / (2 * std::numbers::ln2) * kRegisters / sum);
}

void Sketch::AppendTo(std::string& out) {
  if (used_.size() > kRegisters / 16) {  // Reading them off in order is quicker than sorting.
    used_.resize(kRegisters + 1);
    size_t count = 0;
    for (uint32_t index = 0; index < kRegisters; ++index) {
      used_[count] = index;
      count += static_cast<size_t>(values_[index] != 0);
    }
    used_.resize(count);
  } else if (used_.size() > 1) {
    boost::sort::pdqsort_branchless(used_.begin(), used_.end());
  }
  VarintAppender append(out, 3 * (used_.size() + 1));
  append(used_.size());
  uint32_t previous = 0;
  for (const uint32_t index : used_) {
    append(((index - std::exchange(previous, index)) << kValueBits) | values_[index]);
  }
}

void Sketch::Clear() {
  for (const uint16_t index : used_) values_[index] = 0;
  used_.clear();
}

}  // namespace terse::clicks
