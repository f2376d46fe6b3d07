// The sending half of a snapshot.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "cluster/messages.h"
#include "terse/store/derived.h"

namespace terse::cluster {

class SnapshotSource {
 public:
  // Null if this is a bad moment, since the derived state is being changed. Without that state, it
  // has every event that the log still holds.
  static StatusOr<std::unique_ptr<SnapshotSource>> Open(store::Store& store,
                                                        const store::Derived& derived,
                                                        bool with_derived, size_t piece_bytes);

  // The last is of Part::kEnd.
  StatusOr<Piece> Next();

  // The log's head at its moment, which must be durable before any of it is sent.
  store::LogIndex index() const { return index_; }
  const store::Frontier& frontier() const { return frontier_; }

 private:
  SnapshotSource(std::unique_ptr<store::Moment> moment, const store::Derived& derived,
                 size_t piece_bytes)
      : moment_(std::move(moment)), derived_(derived), piece_bytes_(piece_bytes) {}

  // Each returns whether its part is finished.
  bool Read(store::Reader& reader, std::string& out);
  bool ReadRecords(store::Reader& reader, std::string& out);
  bool ReadDerived(store::Reader& reader, std::string& out);
  bool ReadEvents(store::Reader& reader, std::string& out);

  const std::unique_ptr<store::Moment> moment_;
  const store::Derived& derived_;
  const size_t piece_bytes_;
  store::LogIndex index_ = 0;
  store::Frontier frontier_;
  Part part_ = Part::kBegin;
  std::string place_;            // Within the records, or within a key space.
  size_t space_ = 0;             // Of the derived state.
  store::LogIndex counted_ = 0;  // The events up to here are sent, or in the derived state.
};

}  // namespace terse::cluster
