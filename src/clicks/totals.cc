#include "clicks/totals.h"

#include <algorithm>
#include <utility>

#include "clicks/bulk.h"
#include "clicks/leaders.h"
#include "clicks/pages.h"

namespace terse::clicks {
namespace {

using store::LogIndex;
using store::Table;

constexpr std::string_view kBoardKey = "clicks/board";
constexpr std::string_view kPurgePrefix = "clicks/purge/";
constexpr size_t kBoardLinks = 2'000;
// Small, since one click rewrites a page.
constexpr size_t kLinksPerPage = 256;

const Column& Totals() {
  static const Column column{Table::kMeta, std::string(kTotalsPrefix)};
  return column;
}

// The last page's bound is kAllLinks, so every link has a page.
struct TotalsPage {
  static TotalsPage Read(store::Reader& reader, LinkId link) {
    TotalsPage page;
    const std::optional<StoredPage> stored = StoredPage::Read(reader, Totals(), link);
    if (!stored) return page;
    page.bound = stored->bound;
    ByteReader in(stored->bytes);
    page.through = in.Varint();
    page.scores.reserve(kLinksPerPage);
    for (LinkId at = 0; !in.empty();) {
      at += ReadStep(in);
      page.scores.push_back({in.Varint(), at});
    }
    CheckIntact(reader, in);
    return page;
  }

  // Splits it if it has grown too large.
  void Write(BulkWriter& writer) const {
    const size_t pages = std::max<size_t>((scores.size() + kLinksPerPage - 1) / kLinksPerPage, 1);
    for (size_t i = 0, at = 0; i < pages; ++i) {
      std::string bytes = Varint(through);
      LinkId last = 0;
      for (const size_t end = scores.size() * (i + 1) / pages; at < end; ++at) {
        AppendStep(bytes, scores[at].link - std::exchange(last, scores[at].link));
        AppendVarint(bytes, scores[at].clicks);
      }
      writer.Put(Table::kMeta, Totals().KeyOf(i + 1 < pages ? last : bound), std::move(bytes));
    }
  }

  uint64_t ClicksOf(LinkId link) const {
    const auto found = std::ranges::lower_bound(scores, link, {}, &Score::link);
    return found != scores.end() && found->link == link ? found->clicks : 0;
  }

  LinkId bound = kAllLinks;
  LogIndex through = 0;
  std::vector<Score> scores;  // In order of link.
};

// Removes and returns the front of `items` up to and including `bound`.
template <typename Item>
std::span<Item> TakeThrough(std::span<Item>& items, LinkId bound) {
  const size_t count = std::ranges::upper_bound(items, bound, {}, &Item::link) - items.begin();
  return std::exchange(items, items.subspan(count)).first(count);
}

std::string PurgeKey(LinkId link) { return std::string(kPurgePrefix) + Fixed64(link); }

void Apply(std::span<const TotalChange> changes, TotalsPage& page, BulkWriter& writer) {
  std::vector<Score> merged;
  merged.reserve(page.scores.size() + changes.size());
  auto old = page.scores.begin();
  for (const TotalChange& change : changes) {
    for (; old != page.scores.end() && old->link < change.link; ++old) merged.push_back(*old);
    const bool had_total = old != page.scores.end() && old->link == change.link;
    const uint64_t before = had_total ? old++->clicks : 0;
    if (!change.deleted) merged.push_back({before + change.added, change.link});
    if (change.deleted && had_total) writer.Put(Table::kMeta, PurgeKey(change.link), "");
  }
  merged.insert(merged.end(), old, page.scores.end());
  page.scores = std::move(merged);
}

}  // namespace

std::string WithoutWatermark(std::string_view page) {
  ByteReader in(page);
  in.Varint();
  return Varint(0).append(in.rest());
}

Board Board::Read(store::Reader& reader) {
  const std::string bytes = reader.Get(Table::kMeta, kBoardKey).value_or(Varint(0));
  ByteReader in(bytes);
  Board board{.floor = in.Varint(), .scores = {}};
  while (!in.empty()) board.scores.push_back({in.Varint(), in.Fixed64()});
  CheckIntact(reader, in);
  return board;
}

void Board::Save(store::Transaction& transaction) const {
  std::string bytes = Varint(floor);
  for (const Score& score : scores) {
    AppendVarint(bytes, score.clicks);
    AppendFixed64(bytes, score.link);
  }
  transaction.Put(Table::kMeta, std::string(kBoardKey), std::move(bytes));
}

StatusOr<Board> UpdateTotals(store::Store& store, std::span<const TotalChange> changes,
                             LogIndex through) {
  LooseReader reader(store);
  BulkWriter writer(store);
  Board board = Board::Read(reader);
  std::ranges::sort(board.scores, {}, &Score::link);
  std::span<const Score> old_board = board.scores;
  Leaders leaders(kBoardLinks);
  while (!changes.empty() && writer.status().ok()) {
    const LinkId first = changes.front().link;
    TotalsPage page = TotalsPage::Read(reader, first);
    TERSE_TRY(reader.status());
    const std::span<const TotalChange> on_page = TakeThrough(changes, page.bound);
    if (std::exchange(page.through, through) < through) {
      Apply(on_page, page, writer);
      page.Write(writer);
      writer.FlushIfFull();
    }
    // From the first change on, the page has the last word on who belongs on the board.
    for (const Score& score : TakeThrough(old_board, first - 1)) leaders.Offer(score);
    TakeThrough(old_board, page.bound);
    for (const Score& score : page.scores) {
      if (score.link >= first) leaders.Offer(score);
    }
  }
  TERSE_TRY(reader.status());
  TERSE_TRY(writer.Flush());
  for (const Score& score : old_board) leaders.Offer(score);
  board.scores = leaders.Take();
  board.floor = std::max(board.floor, leaders.best_excluded());
  return board;
}

void AddStoredTotals(store::Reader& reader, LogIndex folded, std::span<Score> scores) {
  while (!scores.empty()) {
    const TotalsPage page = TotalsPage::Read(reader, scores.front().link);
    for (Score& score : TakeThrough(scores, page.bound)) {
      score.clicks = page.ClicksOf(score.link) + (page.through > folded ? 0 : score.clicks);
    }
  }
}

void ForEachTotal(store::Reader& reader, LogIndex folded, std::span<const Score> unfolded,
                  absl::FunctionRef<void(const Score&)> visit) {
  for (LinkId first = 0;;) {
    TotalsPage page = TotalsPage::Read(reader, first);
    auto stored = page.scores.begin();
    for (const Score& score : TakeThrough(unfolded, page.bound)) {
      if (page.through > folded) break;
      stored = std::ranges::lower_bound(stored, page.scores.end(), score.link, {}, &Score::link);
      if (stored != page.scores.end() && stored->link == score.link) {
        stored->clicks += score.clicks;
      } else {
        visit(score);
      }
    }
    for (const Score& score : page.scores) visit(score);
    if (page.bound == kAllLinks) return;
    first = page.bound + 1;
  }
}

std::vector<LinkId> ReadPurgeQueue(store::Reader& reader, size_t limit) {
  std::vector<LinkId> links;
  reader.Scan(Table::kMeta, kPurgePrefix, "", [&](std::string_view key, auto /*value*/) {
    links.push_back(ByteReader(key).Fixed64());
    return links.size() < limit;
  });
  return links;
}

void DequeuePurge(store::Transaction& transaction, LinkId link) {
  transaction.Erase(Table::kMeta, PurgeKey(link));
}

}  // namespace terse::clicks
