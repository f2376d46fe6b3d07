#include "links/code_generator.h"

#include "links/name_index.h"
#include "terse/cluster/claimant.h"
#include "terse/links/options.h"

namespace terse::links {
namespace {

std::string CounterOf(size_t length) { return "codes/" + std::to_string(length); }

// Such a code is rarely mistaken for a word, or wanted as an alias.
bool HasDigitAndBothCases(std::string_view code) {
  unsigned classes = 0;
  for (const char c : code) {
    classes |= 1U << (static_cast<int>(c >= 'A') + static_cast<int>(c >= 'a'));
  }
  return classes == 0b111;
}

constexpr double Power(double base, size_t exponent) {
  double result = 1;
  for (size_t i = 0; i < exponent; ++i) result *= base;
  return result;
}

}  // namespace

uint8_t SlotOf(const HashKey& key, std::string_view code) {
  return KeyedHash(key, code) % store::kSlots;
}

bool LooksGenerated(std::string_view name) {
  return name.size() >= kMinCodeLength && name.size() < kPrivateCodeLength &&
         name.find_first_not_of(kBase62) == std::string_view::npos && HasDigitAndBothCases(name);
}

// By inclusion and exclusion over the three classes of character.
double CodesOfLength(size_t length) {
  return Power(62, length) - Power(52, length) - (2 * Power(36, length)) + (2 * Power(26, length)) +
         Power(10, length);
}

void CountCode(store::Transaction& transaction, std::string_view code) {
  transaction.AddToCounter(CounterOf(code.size()), 1);
}

std::string CodeGenerator::Generate(store::Reader& reader, size_t length) {
  while (Crowded(reader, length)) ++length;
  // Aliases take room too, so a run of collisions also lengthens the code.
  constexpr size_t kTriesPerLength = 32;
  for (size_t tries = 0;; ++tries) {
    const std::string_view code = Draw(length + (tries / kTriesPerLength));
    if (heed_claims_ && cluster::IsClaimed(reader, NameKey(code))) continue;
    if (!FindByName(reader, code)) return std::string(code);
  }
}

std::optional<uint8_t> CodeGenerator::GeneratorOf(std::string_view name) const {
  return LooksGenerated(name) ? std::optional(SlotOf(slot_key_, name)) : std::nullopt;
}

bool CodeGenerator::Crowded(store::Reader& reader, size_t length) const {
  const auto codes = static_cast<double>(reader.GetCounter(CounterOf(length)) + 1);
  return codes * static_cast<double>(guess_odds_) >= CodesOfLength(length);
}

// About one candidate in 23 passes, so they are cut from a long run of digits.
std::string_view CodeGenerator::Draw(size_t length) {
  constexpr size_t kDigitsPerRefill = 4096;
  for (;;) {
    if (unused_ < length) {
      digits_.clear();
      random_.AppendBase62(digits_, unused_ = kDigitsPerRefill);
    }
    unused_ -= length;
    const std::string_view code = std::string_view(digits_).substr(unused_, length);
    if (HasDigitAndBothCases(code) &&
        (length >= kPrivateCodeLength || SlotOf(slot_key_, code) == slot_)) {
      return code;
    }
  }
}

}  // namespace terse::links
