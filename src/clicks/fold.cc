#include "clicks/fold.h"

#include <algorithm>
#include <map>

#include <boost/sort/pdqsort/pdqsort.hpp>

#include "clicks/run_writer.h"
#include "clicks/totals.h"
#include "terse/store/follower.h"

namespace terse::clicks {
namespace {

using store::LogIndex;
using store::Table;

constexpr std::string_view kDeletedKey = "clicks/deleted";
constexpr std::string_view kStreamPrefix = "clicks/stream/";

// Appends each link's count to `changes`.
Status WriteRun(store::Store& store, std::span<const Click> grouped, bool keep_single_clicks,
                Run& run, std::vector<TotalChange>& changes) {
  RunWriter writer(store, run.id);
  Tally tally;
  Tally tally_of_all;
  Sketch sketch;
  Sketch sketch_of_all;
  const uint32_t quarter_of_day = QuarterOfDay(run.quarter);
  run.first_millisecond = UINT32_MAX;
  while (!grouped.empty() && writer.status().ok()) {
    const std::span<const Click> of_link = TakeLink(grouped);
    const LinkId link = of_link.front().link;
    for (const Click& click : of_link) {
      tally.Add(click, quarter_of_day);
      sketch.Add(click.visitor);
      sketch_of_all.Add(click.visitor);
    }
    run.first_millisecond = std::min<uint32_t>(run.first_millisecond, of_link.front().millisecond);
    run.last_millisecond = std::max<uint32_t>(run.last_millisecond, of_link.back().millisecond);
    changes.push_back({link, tally.clicks});
    tally_of_all.Add(tally);
    writer.AddTally(link, tally);
    writer.AddSketch(link, sketch);
    if (keep_single_clicks) writer.AddClicks(of_link);
  }
  writer.AddTally(kAllLinks, tally_of_all);
  writer.AddSketch(kAllLinks, sketch_of_all);
  TERSE_TRY(writer.Finish());
  run.click_bytes = writer.click_bytes();
  return OkStatus();
}

// Leaves one change for each link, in order.
void Combine(std::vector<TotalChange>& changes) {
  boost::sort::pdqsort(changes.begin(), changes.end(),
                       [](const auto& a, const auto& b) { return a.link < b.link; });
  size_t kept = 0;
  for (const TotalChange& change : changes) {
    if (kept > 0 && changes[kept - 1].link == change.link) {
      changes[kept - 1].added += change.added;
      changes[kept - 1].deleted |= change.deleted;
    } else {
      changes[kept++] = change;
    }
  }
  changes.resize(kept);
}

LogIndex ReadBegun(store::Reader& reader) {
  return store::NumberIn(reader.Get(Table::kMeta, kBegunKey).value_or(""));
}

void RememberDeletions(store::Transaction& transaction, std::span<const LinkId> links) {
  if (links.empty()) return;
  std::string ids = transaction.Get(Table::kMeta, kDeletedKey).value_or("");
  for (const LinkId link : links) AppendFixed64(ids, link);
  ids.erase(0, ids.size() - std::min(ids.size(), kRememberedDeletions * sizeof(LinkId)));
  transaction.Put(Table::kMeta, std::string(kDeletedKey), std::move(ids));
}

void Publish(store::Transaction& transaction, const Unfolded& unfolded, const Streams& streams,
             std::span<const Run> runs) {
  for (const Run& run : runs) {
    KeepRun(transaction, run.id);
    UpdateDay(transaction, DayOf(run.quarter), [&](DayManifest& day) {
      for (const auto& batch : unfolded.batches) {
        if (batch->quarter == run.quarter)
          day.newest_link = std::max(day.newest_link, batch->clicks.back().link);
      }
      day.runs.push_back(run);
      day.archived = false;
    });
  }
  for (const auto& names : unfolded.names) {
    for (const NewName& name : *names) Dictionary::Save(transaction, name);
  }
  RememberDeletions(transaction, unfolded.deleted);
  for (const auto& [stream, sequences] : streams) {
    transaction.Put(Table::kMeta, std::string(kStreamPrefix) + Fixed64(stream), sequences.Encode());
  }
}

}  // namespace

FoldState FoldState::Read(store::Reader& reader) {
  FoldState state;
  state.watermark = store::ReadCursor(reader, kFollowerName).value_or(0);
  state.begun = ReadBegun(reader);
  reader.Scan(Table::kMeta, kStreamPrefix, "", [&](std::string_view key, std::string_view value) {
    state.streams[ByteReader(key).Fixed64()] = Sequences::Decode(value);
    return true;
  });
  const std::string ids = reader.Get(Table::kMeta, kDeletedKey).value_or("");
  for (ByteReader in(ids); !in.empty();) state.lately_deleted.push_back(in.Fixed64());
  return state;
}

bool IsBetweenFolds(store::Reader& reader) {
  return ReadBegun(reader) <= store::ReadCursor(reader, kFollowerName).value_or(0);
}

Status Fold(store::Store& store, const Unfolded& unfolded, const Streams& streams, LogIndex through,
            bool keep_single_clicks) {
  std::map<Quarter, std::vector<std::span<const Click>>> quarters;
  for (const auto& batch : unfolded.batches) quarters[batch->quarter].emplace_back(batch->clicks);

  // A last transaction that was reported as failed may have been stored all the same.
  std::vector<Run> runs;
  TERSE_ASSIGN(const bool done, store.WriteAndWait([&](store::Transaction& transaction) {
    if (store::ReadCursor(transaction, kFollowerName) >= through) return StatusOr<bool>(true);
    transaction.Put(Table::kMeta, std::string(kBegunKey), Varint(through));
    for (const auto& [quarter, parts] : quarters) runs.push_back({BeginRun(transaction), quarter});
    return StatusOr<bool>(false);
  }));
  if (done) return OkStatus();

  std::vector<TotalChange> changes;
  for (Run& run : runs) {
    TERSE_TRY(
        WriteRun(store, GroupByLink(quarters[run.quarter]), keep_single_clicks, run, changes));
  }
  for (const LinkId link : unfolded.deleted) changes.push_back({.link = link, .deleted = true});
  Combine(changes);
  TERSE_ASSIGN(const Board board, UpdateTotals(store, changes, through));

  return store.WriteAndWait([&](store::Transaction& transaction) {
    Publish(transaction, unfolded, streams, runs);
    if (!changes.empty()) board.Save(transaction);
    store::SaveCursor(transaction, kFollowerName, through);
    return OkStatus();
  });
}

}  // namespace terse::clicks
