// Picking the most clicked links from a stream of them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <vector>

#include "terse/clicks/statistics.h"

namespace terse::clicks {

class Leaders {
 public:
  explicit Leaders(size_t wanted) : wanted_(wanted) {}

  void Offer(const Score& score) {
    if (score <= best_excluded_) return;
    scores_.push_back(score);
    if (scores_.size() >= 2 * (wanted_ + 1)) Cut();
  }

  // Best first.
  std::vector<Score> Take() {
    Cut();
    std::ranges::sort(scores_, std::greater());
    return std::move(scores_);
  }
  // After Take: no link that was left out has more clicks than this.
  uint64_t best_excluded() const { return best_excluded_.clicks; }

 private:
  void Cut() {
    if (scores_.size() <= wanted_) return;
    const auto first_excluded = scores_.begin() + static_cast<ptrdiff_t>(wanted_);
    std::ranges::nth_element(scores_, first_excluded, std::greater());
    best_excluded_ = *first_excluded;
    scores_.erase(first_excluded, scores_.end());
  }

  size_t wanted_;
  std::vector<Score> scores_;
  Score best_excluded_ = {.clicks = 0, .link = UINT64_MAX};  // So a leader has at least one click.
};

}  // namespace terse::clicks
