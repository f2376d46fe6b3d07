#include "clicks/run_writer.h"

#include <algorithm>

namespace terse::clicks {
namespace {

// Reading one row decompresses its whole page, and larger pages compress better.
constexpr size_t kPageBytes = 16 * kKiB;
constexpr size_t kTopLinks = 1'000;

}  // namespace

RunWriter::RunWriter(store::Store& store, RunId run)
    : run_(run), writer_(store), leaders_(kTopLinks) {}

void RunWriter::AddTally(LinkId link, Tally& tally) {
  if (link != kAllLinks) leaders_.Offer({tally.clicks, link});
  tally.AppendTo(row_);
  tally.Clear();
  AddRow(Part::kTallies, link);
}

void RunWriter::AddSketch(LinkId link, Sketch& sketch) {
  sketch.AppendTo(row_);
  sketch.Clear();
  AddRow(Part::kSketches, link);
}

void RunWriter::AddClicks(std::span<const Click> of_link) {
  AppendClicks(row_, of_link);
  AddRow(Part::kClicks, of_link.front().link);
}

void RunWriter::AddRow(Part part, LinkId link) {
  PageBuilder& page = pages_[static_cast<size_t>(part)];
  // A large row gets a page of its own, so that reading its neighbours stays cheap.
  if (page.bytes() + row_.size() > kPageBytes) EndPage(part);
  page.Add(link, row_);
  row_.clear();
}

void RunWriter::EndPage(Part part) {
  PageBuilder& page = pages_[static_cast<size_t>(part)];
  if (page.bytes() == 0) return;
  if (part == Part::kClicks) click_bytes_ += page.bytes();
  const Column column = ColumnOf(run_, part);
  std::string key = column.KeyOf(page.last());
  writer_.Put(column.table, std::move(key), page.Take());
  writer_.FlushIfFull();
}

Status RunWriter::Finish() {
  std::vector<Score> top = leaders_.Take();
  std::ranges::sort(top, {}, &Score::link);
  for (const Score& score : top) {
    AppendVarint(row_, score.clicks);
    AddRow(Part::kTop, score.link);
  }
  for (size_t part = 0; part < pages_.size(); ++part) EndPage(static_cast<Part>(part));
  return writer_.Flush();
}

}  // namespace terse::clicks
