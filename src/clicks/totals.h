// Each link's clicks over its whole life, and the board of the links with the most.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <absl/functional/function_ref.h>

#include "clicks/click.h"
#include "terse/clicks/statistics.h"
#include "terse/store/log_entry.h"
#include "terse/store/store.h"

namespace terse::clicks {

inline constexpr std::string_view kTotalsPrefix = "clicks/total/";

// A stored page of totals, as if no entry of this node's log were counted in it.
std::string WithoutWatermark(std::string_view page);

struct Board {
  static Board Read(store::Reader& reader);
  void Save(store::Transaction& transaction) const;

  uint64_t floor = 0;         // No link that is not on the board has more.
  std::vector<Score> scores;  // Best first.
};

struct TotalChange {
  LinkId link;
  uint64_t added = 0;  // May be 0: a link that only bots visited has a total too.
  bool deleted = false;
};

// Applies one fold's `changes`, which are in order of link, and returns the new board for the fold
// to save. A deleted link that had a total is queued for purging.
//
// The pages are changed in place, over several transactions. Each page says up to which log entry
// it counts, so doing the same fold again after a crash changes no page twice.
StatusOr<Board> UpdateTotals(store::Store& store, std::span<const TotalChange> changes,
                             store::LogIndex through);

// Adds the stored totals to `scores`, which are in order of link and hold the clicks in the log
// entries after `folded`. Where a page already counts those, its total replaces them.
void AddStoredTotals(store::Reader& reader, store::LogIndex folded, std::span<Score> scores);
// The same for every link with a total or in `unfolded`.
void ForEachTotal(store::Reader& reader, store::LogIndex folded, std::span<const Score> unfolded,
                  absl::FunctionRef<void(const Score&)> visit);

// The deleted links whose statistics are still in runs, in order.
std::vector<LinkId> ReadPurgeQueue(store::Reader& reader, size_t limit = SIZE_MAX);
void DequeuePurge(store::Transaction& transaction, LinkId link);

}  // namespace terse::clicks
