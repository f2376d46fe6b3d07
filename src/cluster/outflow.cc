#include "cluster/outflow.h"

#include <algorithm>
#include <utility>

#include "cluster/backtrack.h"
#include "cluster/wire.h"
#include "terse/base/bytes.h"

namespace terse::cluster {
namespace {

using namespace std::chrono_literals;
using store::LogIndex;

constexpr size_t kBookkeepingBytes = 64;
constexpr Duration kLongestHold = 30s;
constexpr Duration kRelayDelay = 1s;

}  // namespace

Status Outflow::Confirm() {
  if (in_flight_.empty()) return Malformed("it confirmed more than it was sent");
  in_flight_bytes_ -= in_flight_.front().bytes;
  in_flight_.pop_front();
  last_progress_ = local_.clock.Elapsed();
  Advance();
  return OkStatus();
}

Status Outflow::SendBehindLog(Message message, Topic topic) {
  TERSE_ASSIGN(const store::Head head, local_.store.Read(store::ReadHead));
  // Only a digest is awaited for longer, and there are few of those.
  const Duration expiry =
      topic == Topic::kDigest ? Duration::max() : local_.clock.Elapsed() + kLongestHold;
  held_.push_back({head.index, expiry, std::move(message)});
  return OkStatus();
}

StatusOr<bool> Outflow::Pump(bool peer_is_empty) {
  if (in_flight_bytes_ >= kWindowBytes || !local_.usable()) return false;
  if (wanted_snapshot_ || snapshot_) return SendPiece();
  if (peer_is_empty || local_.standing().empty) return false;
  if (!cursor_) return FindStart();
  TERSE_ASSIGN(const bool more, SendEntries());
  for (; !held_.empty() && held_.front().behind <= cursor_; held_.pop_front()) {
    local_.network.Send(connection_, Frame(std::move(held_.front().message)));
  }
  Advance();
  return more;
}

StatusOr<bool> Outflow::SendPiece() {
  if (!snapshot_) {
    TERSE_ASSIGN(snapshot_, SnapshotSource::Open(local_.store, local_.host.derived,
                                                 *wanted_snapshot_, local_.options.message_bytes));
    if (!snapshot_) return false;
    wanted_snapshot_.reset();
    cursor_.reset();
  }
  if (local_.store.durable_index() < snapshot_->index()) return false;
  TERSE_ASSIGN(Piece piece, snapshot_->Next());
  if (piece.part == Part::kEnd) {
    theirs_.Add(snapshot_->frontier());
    snapshot_.reset();
  }
  const size_t bytes = piece.bytes.size();
  Launch(std::move(piece), bytes, confirmed_);
  return true;
}

StatusOr<bool> Outflow::FindStart() {
  if (stranded()) return false;
  const auto find = [this](store::Reader& reader) -> std::optional<LogIndex> {
    if (!theirs_.Covers(store::ReadFloor(reader))) return std::nullopt;
    const auto near = Backtrack(reader, theirs_, local_.options.message_bytes, [](const auto&) {});
    return near ? *near : store::FindMarkWithin(reader, theirs_);
  };
  TERSE_ASSIGN(cursor_, local_.store.ReadSnapshot(find));
  return cursor_.has_value();
}

StatusOr<bool> Outflow::SendEntries() {
  const LogIndex after = *cursor_;
  const LogIndex last = local_.store.durable_index();
  if (after >= last) return false;
  Entries batch;
  TERSE_ASSIGN(const bool more, local_.store.ReadSnapshot([&](store::Reader& reader) {
    return ReadBatch(reader, last, batch.entries);
  }));
  if (const size_t bytes = batch.entries.size(); bytes > 0) Launch(std::move(batch), bytes, after);
  return more;
}

bool Outflow::ReadBatch(store::Reader& reader, LogIndex last, std::string& batch) {
  if (*cursor_ < store::ReadTrimmed(reader).index) {
    cursor_.reset();
    return true;
  }
  for (size_t bytes = 0; *cursor_ < last; ++*cursor_) {
    if (bytes >= local_.options.message_bytes) return true;
    const std::string encoded = store::ReadEncodedEntry(reader, *cursor_ + 1);
    const std::optional<store::EncodedEntry> entry = store::EncodedEntry::Split(encoded);
    if (!entry) {
      reader.Fail(Corrupt("an entry of the change log is damaged"));
      break;
    }
    bytes += encoded.size();
    // A snapshot ended here, and later entries may rest on those that it stood for.
    if (entry->changes.empty() && !theirs_.Covers(store::ReadFloor(reader))) {
      cursor_.reset();
      break;
    }
    if (theirs_.Has(entry->position)) continue;
    if (!local_.self.slot && entry->position.origin != local_.origin() && *cursor_ >= overdue_)
      break;
    theirs_.Add(entry->position);
    AppendSized(batch, encoded);
  }
  return false;
}

void Outflow::Launch(Message message, size_t bytes, std::optional<LogIndex> after) {
  if (in_flight_.empty()) last_progress_ = local_.clock.Elapsed();
  in_flight_.push_back({bytes + kBookkeepingBytes, after});
  in_flight_bytes_ += in_flight_.back().bytes;
  local_.network.Send(connection_, Frame(std::move(message)));
}

void Outflow::Advance() {
  confirmed_ = std::max(confirmed_, in_flight_.empty() ? cursor_ : in_flight_.front().after);
}

Status Outflow::Tick() {
  const Duration now = local_.clock.Elapsed();
  std::erase_if(held_, [now](const Held& held) { return held.expiry <= now; });
  if (now >= next_due_) {
    next_due_ = now + kRelayDelay;
    overdue_ = std::exchange(due_, local_.store.durable_index());
  }
  if (in_flight_.empty() || now < last_progress_ + kStall) return OkStatus();
  return Unavailable(StrFormat("it has stored nothing for %s", FormatDuration(kStall)));
}

LogIndex Outflow::needed() const {
  if (snapshot_) return snapshot_->index();
  return cursor_ || !stranded() ? confirmed_.value_or(0) : UINT64_MAX;
}

}  // namespace terse::cluster
