// Finding the entries of the log that another node lacks. Frontiers say exactly which those are, so
// the search goes back from the head until it has met them all, and no cursor need be trusted.
#pragma once

#include <cstddef>

#include <absl/functional/function_ref.h>

#include "terse/store/change_log.h"

namespace terse::cluster {

class Backtrack {
 public:
  // `snapshot` must read as of one moment.
  Backtrack(store::Reader& snapshot, store::Frontier theirs);

  // Visits lacking entries, newest first, until it is done or has read `max_bytes`. False if the
  // log does not have them all.
  bool Step(store::Reader& reader, size_t max_bytes,
            absl::FunctionRef<void(const store::EncodedEntry&)> visit);
  bool done() const { return unmet_.empty(); }
  // Once it is done, the other node has every entry up to here.
  store::LogIndex index() const { return index_; }

 private:
  store::Frontier theirs_;
  store::Frontier unmet_;  // The origins whose first lacking entry is further back.
  store::LogIndex index_;
};

}  // namespace terse::cluster
