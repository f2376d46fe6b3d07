#include "visitors/keywords.h"

#include <absl/strings/ascii.h>

namespace terse::visitors {

Keywords::Keywords(std::span<const std::string> words) : first_word_{kNone} {
  for (const std::string& word : words) max_states_ += word.size();
  AssignColumns(words);
  for (const std::string& word : words) Insert(word);
  AddFallbacks();
}

void Keywords::AssignColumns(std::span<const std::string> words) {
  size_t end = max_states_;
  for (const std::string& word : words) {
    for (const char c : word) {
      uint32_t& column = column_[static_cast<uint8_t>(absl::ascii_tolower(c))];
      if (column != 0) continue;
      column = column_[static_cast<uint8_t>(absl::ascii_toupper(c))] = end;
      end += max_states_;
    }
  }
  next_.resize(end);
}

void Keywords::Insert(std::string_view word) {
  size_t state = 0;
  for (const char c : word) {
    uint16_t& next = next_[column_[static_cast<uint8_t>(c)] + state];
    if (next == 0) {
      next = first_word_.size();
      first_word_.push_back(kNone);
    }
    state = next;
  }
  next_word_.push_back(first_word_[state]);
  first_word_[state] = next_word_.size() - 1;
}

// Turns the trie into an automaton. A state takes its missing steps, and more words, from the state
// of its longest proper suffix, which breadth-first order has completed before it.
void Keywords::AddFallbacks() {
  std::vector<uint16_t> suffix(first_word_.size());
  std::vector<uint16_t> queue = {0};
  for (size_t done = 0; done < queue.size(); ++done) {
    const uint16_t state = queue[done];
    for (size_t column = 0; column < next_.size(); column += max_states_) {
      const uint16_t fallback = state == 0 ? 0 : next_[column + suffix[state]];
      uint16_t& next = next_[column + state];
      if (next == 0) {
        next = fallback;
        continue;
      }
      suffix[next] = fallback;
      uint16_t* tail = &first_word_[next];
      while (*tail != kNone) tail = &next_word_[*tail];
      *tail = first_word_[fallback];
      queue.push_back(next);
    }
  }
}

}  // namespace terse::visitors
