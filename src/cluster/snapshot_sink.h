// The receiving half of a snapshot. Records merge into the store as they come. Derived state is
// staged, so a snapshot that is cut off destroys nothing.
#pragma once

#include <cstdint>
#include <string_view>

#include "cluster/messages.h"
#include "terse/store/transaction.h"

namespace terse::cluster {

// For the committing thread.
class SnapshotSink {
 public:
  // `id` tells it from this node's other snapshots.
  SnapshotSink(uint64_t id, uint64_t cluster, bool with_derived)
      : id_(id), cluster_(cluster), with_derived_(with_derived) {}

  // `number` counts the pieces from 0. After an error, so does every later piece fail.
  Status Take(store::Transaction& transaction, uint64_t number, const Piece& piece);

 private:
  Status Apply(store::Transaction& transaction, const Piece& piece);
  Status Begin(store::Transaction& transaction, const store::Frontier& reflected);
  Status Stage(store::Transaction& transaction, std::string_view keys) const;
  Status End(store::Transaction& transaction, const store::Frontier& entries) const;

  const uint64_t id_;
  const uint64_t cluster_;
  const bool with_derived_;
  uint64_t copy_ = 0;
};

}  // namespace terse::cluster
