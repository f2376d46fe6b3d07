// Random short codes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "terse/base/random.h"
#include "terse/store/transaction.h"

namespace terse::links {

// From this length, two nodes will not draw the same code by chance, so it needs no slot.
inline constexpr size_t kPrivateCodeLength = 12;

// The one node that may generate `code`. `key` is the installation's, and secret, so that knowing
// some codes does not narrow the search for others.
uint8_t SlotOf(const HashKey& key, std::string_view code);

// Whether a node might generate `name` by chance.
bool LooksGenerated(std::string_view name);

// How many base-62 codes of that length have a digit and both cases.
double CodesOfLength(size_t length);

// Counts a new code towards the growth of later ones.
void CountCode(store::Transaction& transaction, std::string_view code);

// For the committing thread.
class CodeGenerator {
 public:
  // `slot_key` must outlive it.
  CodeGenerator(Entropy& entropy, const HashKey& slot_key, uint8_t slot, uint64_t guess_odds,
                bool heed_claims = false)
      : random_(entropy),
        slot_key_(slot_key),
        slot_(slot),
        guess_odds_(guess_odds),
        heed_claims_(heed_claims) {}

  // A code that leads nowhere yet: of `length`, or longer if those have become easy to guess.
  std::string Generate(store::Reader& reader, size_t length);
  // The slot whose node might generate `name`, if any might.
  std::optional<uint8_t> GeneratorOf(std::string_view name) const;

 private:
  bool Crowded(store::Reader& reader, size_t length) const;
  std::string_view Draw(size_t length);

  Random random_;
  std::string digits_;
  size_t unused_ = 0;  // Of those digits, from the front.
  const HashKey& slot_key_;
  const uint8_t slot_;
  const uint64_t guess_odds_;
  const bool heed_claims_;
};

}  // namespace terse::links
