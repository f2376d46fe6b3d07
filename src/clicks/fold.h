// A fold: moving clicks from memory into runs and totals, together with the watermark that says up
// to which log entry those count.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "clicks/sequences.h"
#include "clicks/unfolded.h"
#include "terse/store/store.h"

namespace terse::clicks {

// The log follower's name. Its cursor is the watermark.
inline constexpr std::string_view kFollowerName = "clicks";
inline constexpr std::string_view kBegunKey = "clicks/begun";

// A link's last clicks may reach the log after its deletion does, so this many are remembered.
inline constexpr size_t kRememberedDeletions = 100'000;

// For each stream, the segments that have been counted.
using Streams = absl::flat_hash_map<uint64_t, Sequences>;

struct FoldState {
  static FoldState Read(store::Reader& reader);

  store::LogIndex watermark = 0;
  // If past the watermark, a fold up to this entry has begun, and must be the next one.
  store::LogIndex begun = 0;
  Streams streams;
  std::vector<LinkId> lately_deleted;  // Up to the watermark, oldest first.
};

bool IsBetweenFolds(store::Reader& reader);

// `unfolded` holds the log up to `through`, and `streams` those that have advanced in it. Until the
// last transaction, queries see none of the fold. After a failure or a crash it is safe to repeat,
// with the same `through`.
Status Fold(store::Store& store, const Unfolded& unfolded, const Streams& streams,
            store::LogIndex through, bool keep_single_clicks);

}  // namespace terse::clicks
