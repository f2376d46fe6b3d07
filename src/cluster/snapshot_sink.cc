#include "cluster/snapshot_sink.h"

#include "cluster/standing.h"
#include "terse/base/bytes.h"
#include "terse/store/derived.h"

namespace terse::cluster {
namespace {

// Which piece is due. It is stored, since a failed batch takes back pieces that were planned.
constexpr std::string_view kDueKey = "cluster/piece";

Status MalformedPiece() { return Malformed("it sent a malformed snapshot"); }

// They come before all other records.
bool HasTombstones(std::string_view records) {
  bool found = false;
  store::ForEachChange(records, [&found](store::Kind, std::string_view, std::string_view record) {
    found = store::Record::IsTombstone(record);
    return false;
  });
  return found;
}

}  // namespace

Status SnapshotSink::Take(store::Transaction& transaction, uint64_t number, const Piece& piece) {
  if ((number == 0) != (piece.part == Part::kBegin)) return MalformedPiece();
  if (number > 0 &&
      transaction.Get(store::Table::kMeta, kDueKey) != Fixed64(id_) + Varint(number)) {
    return Unavailable("part of its snapshot could not be stored");
  }
  TERSE_TRY(Apply(transaction, piece));
  transaction.Put(store::Table::kMeta, std::string(kDueKey), Fixed64(id_) + Varint(number + 1));
  return OkStatus();
}

Status SnapshotSink::Apply(store::Transaction& transaction, const Piece& piece) {
  // To the followers of an empty store, its first records are as if their log had been trimmed.
  // But they hear of deletions: their state may yet come from a node that lacks those.
  if (piece.part == Part::kRecords) {
    return transaction.Absorb(piece.bytes, !IsEmpty(transaction) || HasTombstones(piece.bytes));
  }
  if (piece.part == Part::kDerived) return Stage(transaction, piece.bytes);
  if (piece.part == Part::kEvents) return transaction.Recount(piece.bytes);
  const std::optional<store::Frontier> frontier = store::Frontier::Decode(piece.bytes);
  if (!frontier || piece.part > Part::kEnd) return MalformedPiece();
  return piece.part == Part::kBegin ? Begin(transaction, *frontier) : End(transaction, *frontier);
}

Status SnapshotSink::Begin(store::Transaction& transaction, const store::Frontier& reflected) {
  const uint64_t own = ReadClusterId(transaction);
  if (own != 0 && own != cluster_) return Invalid("it belongs to another cluster");
  if (store::AwaitsAdoption(transaction)) return Unavailable("an earlier snapshot is unfinished");
  if (IsEmpty(transaction)) BeginFilling(transaction, cluster_);
  Owe(transaction, reflected);
  if (with_derived_) copy_ = store::BeginStaging(transaction);
  return OkStatus();
}

Status SnapshotSink::Stage(store::Transaction& transaction, std::string_view keys) const {
  for (ByteReader in(keys); !in.empty();) {
    const uint8_t table = in.Byte();
    const std::string_view key = in.Sized();
    const std::string_view value = in.Sized();
    if (!in.ok() || !with_derived_ || table >= store::kTableCount) return MalformedPiece();
    store::Stage(transaction, copy_, static_cast<store::Table>(table), key, std::string(value));
  }
  return OkStatus();
}

Status SnapshotSink::End(store::Transaction& transaction, const store::Frontier& entries) const {
  if (with_derived_) {
    // What its derived state lacks must still be in this node's log, to be counted again.
    if (!entries.Covers(store::ReadFloor(transaction))) {
      return Unavailable("this node's log was trimmed past its snapshot");
    }
    store::FinishStaging(transaction);
  }
  transaction.Skip(entries);
  EndFilling(transaction);
  if (ReadOwed(transaction).empty()) Forgive(transaction);
  return OkStatus();
}

}  // namespace terse::cluster
