// Finds many keywords in one pass over a text (Aho-Corasick), ignoring ASCII case.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace terse::visitors {

class Keywords {
 public:
  // No word is empty, and together they have fewer than 65,535 bytes. A word may be there twice.
  explicit Keywords(std::span<const std::string> words);

  // Calls found(index of the word, offset of its end) for every occurrence, in order of the ends.
  template <typename Found>
  void Scan(std::string_view text, Found found) const {
    size_t state = 0;
    for (size_t i = 0; i < text.size(); ++i) {
      const uint16_t* column = &next_[column_[static_cast<uint8_t>(text[i])]];
      state = column[state];
      for (uint16_t word = first_word_[state]; word != kNone; word = next_word_[word]) {
        found(word, i + 1);
      }
    }
  }

 private:
  static constexpr uint16_t kNone = UINT16_MAX;

  void AssignColumns(std::span<const std::string> words);
  void Insert(std::string_view word);
  void AddFallbacks();

  // The state after a byte is next_[column_[byte] + state]. With a column for each byte, rather
  // than a row for each state, a step waits for one load and no multiplication.
  std::vector<uint16_t> next_;
  std::array<uint32_t, 256> column_{};  // 0 for a byte that is in no word.
  size_t max_states_ = 1;
  // The words that end in each state, as linked lists that share their tails.
  std::vector<uint16_t> first_word_;
  std::vector<uint16_t> next_word_;
};

}  // namespace terse::visitors
