// What a node sends over one connection in order: its log, less what the peer has, or a snapshot,
// and the messages that must arrive behind them.
#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <optional>

#include "cluster/local.h"
#include "cluster/messages.h"
#include "cluster/snapshot_source.h"

namespace terse::cluster {

// Sent and not yet on the peer's disk. It covers 100 MB a second between continents.
inline constexpr size_t kWindowBytes = 16 * kMiB;
// For a peer to store what it was sent, or to send the next piece of a snapshot.
inline constexpr Duration kStall = std::chrono::seconds(60);

class Outflow {
 public:
  Outflow(Local& local, ConnectionId connection) : local_(local), connection_(connection) {}

  // The peer has these on disk.
  void Note(const store::Frontier& has) { theirs_.Add(has); }
  void Note(const store::Position& has) { theirs_.Add(has); }
  Status Confirm();
  void BeginSnapshot(bool with_derived) { wanted_snapshot_ = with_derived; }
  // Sends it behind all that is committed now, or drops it once nobody can be waiting for it.
  Status SendBehindLog(Message message, Topic topic);

  // Sends a bounded amount, and returns whether it could send more at once. An empty peer gets only
  // a snapshot.
  StatusOr<bool> Pump(bool peer_is_empty);
  Status Tick();

  // The peer has this node's log up to here on disk. Unknown until it is known where to start.
  std::optional<store::LogIndex> confirmed() const { return confirmed_; }
  // The log after this is still needed.
  store::LogIndex needed() const;
  // Whether the peer lacks entries that the log cannot give.
  bool stranded() const { return !theirs_.Covers(local_.standing().floor); }

 private:
  struct InFlight {
    size_t bytes;
    std::optional<store::LogIndex> after;  // The peer had the log up to here without it.
  };
  struct Held {
    store::LogIndex behind;
    Duration expiry;
    Message message;
  };

  StatusOr<bool> SendPiece();
  StatusOr<bool> FindStart();
  StatusOr<bool> SendEntries();
  // Returns whether it stopped only because the batch is full.
  bool ReadBatch(store::Reader& reader, store::LogIndex last, std::string& batch);
  void Launch(Message message, size_t bytes, std::optional<store::LogIndex> after);
  void Advance();

  Local& local_;
  const ConnectionId connection_;
  store::Frontier theirs_;  // With what is in flight.
  std::optional<bool> wanted_snapshot_;
  std::unique_ptr<SnapshotSource> snapshot_;
  std::optional<store::LogIndex> cursor_;  // Everything up to here is sent, or left out.
  std::optional<store::LogIndex> confirmed_;
  std::deque<InFlight> in_flight_;
  size_t in_flight_bytes_ = 0;
  Duration last_progress_{};
  std::deque<Held> held_;
  // An edge relays only the entries up to `overdue_`, which have had time to arrive directly.
  store::LogIndex overdue_ = 0;
  store::LogIndex due_ = 0;
  Duration next_due_{};
};

}  // namespace terse::cluster
