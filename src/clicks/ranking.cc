#include "clicks/ranking.h"

#include <algorithm>
#include <utility>

#include <absl/container/flat_hash_set.h>

#include "clicks/leaders.h"
#include "clicks/totals.h"
#include "terse/links/catalog.h"

namespace terse::clicks {
namespace {

// Finds the best `wanted` scores that are no better than `first`.
class Ranker {
 public:
  Ranker(store::Reader& reader, Aggregator::Counted unfolded)
      : reader_(reader), unfolded_(std::move(unfolded)) {
    if (store::ReadCursor(reader, kFollowerName) > unfolded_.folded) unfolded_.clicks.clear();
  }

  std::vector<Score> Best(const std::optional<std::string>& tag, Score first, size_t wanted) {
    first_ = first;
    wanted_ = wanted;
    std::vector<Score> scores;
    if (tag) {
      scores = TotalsOf(links::IdsWithTag(reader_, *tag));
    } else {
      if (first.clicks > 0 && !FromBoard(scores)) scores = FromEveryTotal();
      KeepBest(scores);  // Links of earlier pages must not take up the room.
      AppendUnclicked(scores);
    }
    KeepBest(scores);
    return scores;
  }

 private:
  uint64_t UnfoldedClicks(LinkId link) const {
    const auto found = unfolded_.clicks.find(link);
    return found != unfolded_.clicks.end() ? found->second : 0;
  }

  // In order of link.
  std::vector<Score> TotalsOf(std::vector<LinkId> links) {
    std::ranges::sort(links);
    std::vector<Score> scores;
    scores.reserve(links.size());
    for (const LinkId link : links) scores.push_back({UnfoldedClicks(link), link});
    AddStoredTotals(reader_, unfolded_.folded, scores);
    return scores;
  }

  void KeepBest(std::vector<Score>& scores) const {
    std::erase_if(scores, [this](const Score& score) { return score > first_; });
    const auto end = scores.begin() + static_cast<ptrdiff_t>(std::min(wanted_, scores.size()));
    std::ranges::partial_sort(scores, end, std::greater());
    scores.erase(end, scores.end());
  }

  // False if a link that is neither on the board nor lately clicked could be among them.
  bool FromBoard(std::vector<Score>& scores) {
    Board board = Board::Read(reader_);
    const uint64_t floor = board.floor;
    scores = std::move(board.scores);
    absl::flat_hash_set<LinkId> on_board;
    for (Score& score : scores) {
      score.clicks += UnfoldedClicks(score.link);
      on_board.insert(score.link);
    }
    KeepBest(scores);
    const uint64_t bar = scores.size() == wanted_ ? scores.back().clicks : 0;
    if (floor > 0 && bar <= floor) return false;
    std::vector<LinkId> climbers;
    for (const auto& [link, clicks] : unfolded_.clicks) {
      if (clicks + floor >= bar && !on_board.contains(link)) climbers.push_back(link);
    }
    std::ranges::copy(TotalsOf(std::move(climbers)), std::back_inserter(scores));
    std::erase_if(scores, [](const Score& score) { return score.clicks == 0; });
    return true;
  }

  std::vector<Score> FromEveryTotal() {
    std::vector<Score> unfolded;
    for (const auto& [link, clicks] : unfolded_.clicks) unfolded.push_back({clicks, link});
    std::ranges::sort(unfolded, {}, &Score::link);
    Leaders leaders(wanted_);
    ForEachTotal(reader_, unfolded_.folded, unfolded, [&](const Score& score) {
      if (score <= first_) leaders.Offer(score);
    });
    return leaders.Take();
  }

  void AppendUnclicked(std::vector<Score>& scores) {
    std::optional<LinkId> next = first_.clicks == 0 ? first_.link : UINT64_MAX;
    while (next && scores.size() < wanted_ && reader_.status().ok()) {
      const Page<links::Link> page = links::ListLinks(
          reader_, std::nullopt, {.limit = std::max<size_t>(wanted_, 64), .first = next});
      std::vector<LinkId> ids;
      ids.reserve(page.items.size());
      for (const links::Link& link : page.items) ids.push_back(link.id);
      for (const Score& score : TotalsOf(std::move(ids))) {
        if (score.clicks == 0) scores.push_back(score);
      }
      next = page.next;
    }
  }

  store::Reader& reader_;
  Aggregator::Counted unfolded_;
  Score first_;
  size_t wanted_ = 0;
};

}  // namespace

Page<RankedLink, Score> Rank(store::Reader& reader, Aggregator::Counted unfolded,
                             const std::optional<std::string>& tag,
                             const PageRequestFrom<Score>& request) {
  Ranker ranker(reader, std::move(unfolded));
  Page<RankedLink, Score> page;
  page.next = request.first.value_or(Score{UINT64_MAX, UINT64_MAX});
  // A deleted link keeps its score until the next fold, so one round may not fill the page.
  for (size_t wanted = request.limit; page.next && page.items.size() < request.limit; wanted *= 2) {
    const std::vector<Score> scores = ranker.Best(tag, *page.next, wanted + 1);
    auto score = scores.begin();
    for (size_t i = 0; i < wanted && score != scores.end() && page.items.size() < request.limit;
         ++i, ++score) {
      if (auto link = links::ReadLink(reader, score->link)) {
        page.items.push_back({*std::move(link), score->clicks});
      }
    }
    page.next = score != scores.end() ? std::optional(*score) : std::nullopt;
  }
  return page;
}

}  // namespace terse::clicks
