#include "cluster/snapshot_source.h"

#include <utility>

#include "cluster/standing.h"
#include "terse/base/bytes.h"
#include "terse/store/follower.h"

namespace terse::cluster {

StatusOr<std::unique_ptr<SnapshotSource>> SnapshotSource::Open(store::Store& store,
                                                               const store::Derived& derived,
                                                               bool with_derived,
                                                               size_t piece_bytes) {
  TERSE_ASSIGN(auto moment, store.Pin());
  std::unique_ptr<SnapshotSource> source(
      new SnapshotSource(std::move(moment), derived, piece_bytes));
  bool ready = false;
  TERSE_TRY(source->moment_->Read([&](store::Reader& reader) {
    ready = !IsEmpty(reader) && !store::AwaitsAdoption(reader) && derived.at_rest(reader);
    source->index_ = store::ReadHead(reader).index;
    source->frontier_ = store::ReadFrontier(reader);
    source->counted_ = store::ReadTrimmed(reader).index;
    if (with_derived) {
      source->counted_ = store::ReadCursor(reader, derived.follower).value_or(source->counted_);
    } else {
      source->space_ = derived.spaces.size();
    }
  }));
  if (!ready) return nullptr;
  return source;
}

StatusOr<Piece> SnapshotSource::Next() {
  Piece piece{part_, {}};
  bool finished = false;
  TERSE_TRY(moment_->Read([&](store::Reader& reader) { finished = Read(reader, piece.bytes); }));
  if (finished) {
    part_ = static_cast<Part>(static_cast<int>(part_) + 1);
    place_.clear();
  }
  return piece;
}

bool SnapshotSource::Read(store::Reader& reader, std::string& out) {
  switch (part_) {
    case Part::kRecords:
      return ReadRecords(reader, out);
    case Part::kDerived:
      return ReadDerived(reader, out);
    case Part::kEvents:
      return ReadEvents(reader, out);
    case Part::kBegin:
      out = ReadOwed(reader).Encode();
      [[fallthrough]];
    case Part::kEnd:
      out += frontier_.Encode();
  }
  return true;
}

bool SnapshotSource::ReadRecords(store::Reader& reader, std::string& out) {
  return reader.ScanEveryRecord(
      place_, [&](store::Kind kind, std::string_view key, std::string_view record) {
        if (out.size() >= piece_bytes_) return false;
        store::AppendChange(out, kind, key, record);
        return true;
      });
}

bool SnapshotSource::ReadDerived(store::Reader& reader, std::string& out) {
  for (; space_ < derived_.spaces.size(); ++space_) {
    const store::KeySpace& space = derived_.spaces[space_];
    bool full = false;
    const auto add = [&](std::string_view key, std::string_view value) {
      full = out.size() >= piece_bytes_;
      if (full) {
        place_ = key;
      } else {
        out += static_cast<char>(space.table);
        AppendSized(out, std::string(space.prefix).append(key));
        AppendSized(out, value);
      }
      return !full;
    };
    reader.Scan(space.table, space.prefix, std::exchange(place_, {}), add);
    if (full) return false;
  }
  return true;
}

bool SnapshotSource::ReadEvents(store::Reader& reader, std::string& out) {
  for (const store::LogEntry& entry :
       store::ReadEntries(reader, counted_, index_, piece_bytes_, derived_.wanted)) {
    for (const auto& [kind, key, record] : entry.changes) {
      store::AppendChange(out, kind, key, record.bytes());
    }
    counted_ = entry.index;
  }
  return counted_ >= index_;
}

}  // namespace terse::cluster
