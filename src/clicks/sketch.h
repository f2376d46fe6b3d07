// Counting distinct visitors without keeping them: HyperLogLog with 2^15 registers, whose standard
// error is 0.6%.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "terse/base/bytes.h"

namespace terse::clicks {

// A register's index and its value, which is at least 1, in 20 bits.
using Register = uint32_t;

// Clearing and encoding cost only as much as was added, so one object serves any number of links.
class Sketch {
 public:
  static constexpr int kIndexBits = 15;
  static constexpr int kValueBits = 5;

  static Register RegisterOf(uint64_t hash);
  // Calls `visit` with each register that AppendTo wrote.
  template <typename Visit>
  static void ReadRegisters(ByteReader& in, Visit visit);

  // 0 adds nothing.
  void Add(Register entry) {
    const uint32_t index = entry >> kValueBits;
    const uint8_t value = entry & kValueMask;
    if (value <= values_[index]) return;
    if (std::exchange(values_[index], value) == 0) used_.push_back(index);
  }
  void Merge(ByteReader& in) {
    ReadRegisters(in, [this](Register entry) { Add(entry); });
  }

  uint64_t Estimate() const;
  void AppendTo(std::string& out);
  void Clear();

 private:
  static constexpr uint32_t kRegisters = 1 << kIndexBits;
  static constexpr uint32_t kValueMask = (1 << kValueBits) - 1;

  std::vector<uint8_t> values_ = std::vector<uint8_t>(kRegisters);
  std::vector<uint16_t> used_;
};

template <typename Visit>
void Sketch::ReadRegisters(ByteReader& in, Visit visit) {
  uint64_t index = 0;
  for (uint64_t count = in.Varint(); count > 0 && in.ok(); --count) {
    const uint64_t step = in.Varint();
    index += step >> kValueBits;
    if (index >= kRegisters) {
      in.Fail();
      return;
    }
    visit(static_cast<Register>((index << kValueBits) | (step & kValueMask)));
  }
}

}  // namespace terse::clicks
