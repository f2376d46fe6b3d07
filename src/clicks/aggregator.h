// Reads the log, holds its clicks in memory, and folds them from time to time.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "clicks/dictionary.h"
#include "clicks/fold.h"
#include "clicks/manifest.h"
#include "clicks/segment.h"
#include "terse/clicks/options.h"
#include "terse/store/follower.h"

namespace terse::clicks {

// Its state is a function of the log, whichever node a segment came from. Safe to call from any
// thread. While it folds it reads no further, and clicks wait in the log.
class Aggregator {
 public:
  // Each link's unfolded clicks, and the watermark that they follow.
  struct Counted {
    store::LogIndex folded = 0;
    absl::flat_hash_map<LinkId, uint32_t> clicks;
  };

  static StatusOr<std::unique_ptr<Aggregator>> Start(store::Store& store, const Options& options,
                                                     const Clock& clock);

  // As for store::Follower, with only the changes that DerivedState wants.
  Status Consume(std::span<const store::LogEntry> entries);

  // Fails if it has not read the log up to `index` within a few seconds.
  Status AwaitEntry(store::LogIndex index) const;
  // The same for the log as it was at the start, before which nothing here is complete.
  Status AwaitReplay() const { return AwaitEntry(replay_end_); }
  bool replayed() const;

  // Take these before the store's snapshot that they are read with.
  Unfolded unfolded() const;
  Counted CountsOf(std::span<const LinkId> links) const;
  Counted AllCounts() const;

  Status FoldNow();
  // Once a quarter of an hour has ended, so that a quiet installation makes few runs.
  Status FoldIfDue();
  // What no fold is writing to.
  StatusOr<std::vector<Column>> ListGarbage();

 private:
  Aggregator(store::Store& store, Options options, const Clock& clock, FoldState state);

  Status Read(const store::LogEntry& entry);
  Status ReadSegment(const store::Change& change);
  Status Renumber(Segment& segment);
  Status DropLongDeleted(Segment& segment);
  void Forget(std::vector<LinkId> deleted);
  Status FoldLocked();

  store::Store& store_;
  const Options options_;
  const Clock& clock_;
  const store::LogIndex replay_end_;

  std::mutex
      work_mutex_;  // Held to read the log and to fold. It guards the members down to the next.
  store::LogIndex begun_;
  Streams counted_;
  Streams advanced_;  // Since the watermark.
  Dictionary referrers_{NameList::kReferrers};
  Dictionary regions_{NameList::kRegions};
  size_t held_clicks_ = 0;
  bool within_entry_ = false;  // Reading one failed part-way.
  // A link's last clicks may reach the log after its deletion does.
  absl::flat_hash_set<LinkId> lately_deleted_;
  std::deque<LinkId> deletion_order_;

  mutable std::mutex mutex_;  // Changing the members below takes both.
  mutable std::condition_variable advanced_to_;
  store::LogIndex last_read_;
  Unfolded unfolded_;
  absl::flat_hash_map<LinkId, uint32_t> clicks_by_link_;
};

}  // namespace terse::clicks
