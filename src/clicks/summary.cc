#include "clicks/summary.h"

#include <algorithm>
#include <deque>
#include <queue>
#include <vector>

#include "clicks/run_writer.h"

namespace terse::clicks {
namespace {

struct Input {
  Input(store::Reader& reader, RunId run)
      : tallies(reader, ColumnOf(run, Part::kTallies)),
        sketches(reader, ColumnOf(run, Part::kSketches)) {}

  Rows tallies;
  Rows sketches;
};

Status Merge(store::Store& store, std::span<const RunId> runs, bool coarse, RunWriter& writer,
             const std::stop_token& stop) {
  LooseReader reader(store);
  std::deque<Input> inputs;
  using Next = std::pair<LinkId, Input*>;
  std::priority_queue<Next, std::vector<Next>, std::greater<>> queue;
  for (const RunId run : runs) {
    Input& input = inputs.emplace_back(reader, run);
    if (input.tallies.Seek(0)) queue.emplace(input.tallies.link(), &input);
  }
  Tally tally;
  Sketch sketch;
  while (!queue.empty() && reader.status().ok() && writer.status().ok()) {
    if (stop.stop_requested()) return Unavailable("the server is stopping");
    const LinkId link = queue.top().first;
    while (!queue.empty() && queue.top().first == link) {
      Input& input = *queue.top().second;
      queue.pop();
      input.tallies.Read([&](ByteReader& in) { tally.Merge(in); });
      input.sketches.ForEachOf({&link, 1},
                               [&](size_t /*place*/, ByteReader& in) { sketch.Merge(in); });
      if (input.tallies.Next()) queue.emplace(input.tallies.link(), &input);
    }
    // A coarse summary has no sketch left, so late visitors can only be added to its estimate.
    tally.visitors = (coarse ? tally.visitors : 0) + sketch.Estimate();
    writer.AddTally(link, tally);
    if (!coarse) writer.AddSketch(link, sketch);
    sketch.Clear();
  }
  TERSE_TRY(reader.status());
  return writer.Finish();
}

}  // namespace

Status Summarise(store::Store& store, const DayManifest& day, const std::stop_token& stop) {
  std::vector<RunId> runs;
  for (const Run& run : day.runs) {
    if (!run.summarised) runs.push_back(run.id);
  }
  if (day.summary != 0) runs.push_back(day.summary);
  TERSE_ASSIGN(const RunId summary, store.WriteAndWait([](store::Transaction& transaction) {
    return StatusOr<RunId>(BeginRun(transaction));
  }));
  RunWriter writer(store, summary);
  TERSE_TRY(Merge(store, runs, day.coarse, writer, stop));
  return store.WriteAndWait([&](store::Transaction& transaction) {
    KeepRun(transaction, summary);
    if (day.summary != 0) Discard(transaction, day.summary);
    UpdateDay(transaction, day.day, [&](DayManifest& current) {
      current.summary = summary;
      for (Run& run : current.runs) run.summarised |= std::ranges::count(runs, run.id) > 0;
    });
    return OkStatus();
  });
}

}  // namespace terse::clicks
