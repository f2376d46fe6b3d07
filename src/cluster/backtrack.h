// Finding the entries of the log that another node lacks. Frontiers say exactly which those are, so
// the search goes back from the head until it has met them all, and no cursor need be trusted.
#pragma once

#include <cstddef>
#include <optional>

#include <absl/functional/function_ref.h>

#include "terse/store/change_log.h"

namespace terse::cluster {

// Visits them, newest first, and returns the index before the oldest. Nothing if they are not all
// in the log's last `max_bytes`. `snapshot` must read as of one moment.
std::optional<store::LogIndex> Backtrack(store::Reader& snapshot, const store::Frontier& theirs,
                                         size_t max_bytes,
                                         absl::FunctionRef<void(const store::EncodedEntry&)> visit);

}  // namespace terse::cluster
