// One connection to a peer, from its greeting on.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "cluster/inflow.h"
#include "cluster/local.h"
#include "cluster/messages.h"
#include "cluster/outflow.h"
#include "cluster/snapshot_sink.h"

namespace terse::cluster {

// What the peer's pulses have said.
struct PeerView {
  uint64_t cluster = 0;
  bool empty = false;
  bool filling = false;
  bool voting = false;
  store::Frontier has;
  store::Frontier floor;
  std::optional<Duration> round_trip;
  std::optional<Duration> clock_ahead;
};

// Nothing if `a` and `b` may replicate together.
Status CheckSameCluster(uint64_t a, uint64_t b);

// It never destroys itself, or another channel: it fails, and its owner drops it in a later task.
class Channel : public std::enable_shared_from_this<Channel> {
 public:
  class Observer {
   public:
    virtual void Asked(Channel& channel, Ask ask) = 0;
    virtual void Answered(Channel& channel, Answer answer) = 0;
    // It has come up, or its peer is no longer empty.
    virtual void Changed(Channel& channel) = 0;
    virtual void Confirmed() = 0;
    virtual void Failed(Channel& channel) = 0;

   protected:
    ~Observer() = default;
  };

  // `hello` is the peer's.
  Channel(Local& local, Observer& observer, ConnectionId connection, const Member& member,
          const Hello& hello);

  void Receive(Message message);
  void Tick();
  // Sends a pulse if it has news, or one is due.
  void SendPulse();
  // Ships what has become durable.
  void Pump();

  void Send(Ask ask);
  // Returns what answers `ask`. It is for the network's thread, and may outlive the channel.
  Done<StatusOr<std::string>> AnswerLater(const Ask& ask);
  // `done` is not called if the channel ends first.
  void FetchSnapshot(bool with_derived, Network::Task done);

  ConnectionId connection() const { return connection_; }
  const Member& member() const { return member_; }
  // Both sides have accepted it.
  bool up() const { return heard_ && failure_.ok(); }
  bool was_up() const { return heard_; }
  const Status& failure() const { return failure_; }
  const PeerView& view() const { return view_; }
  const Outflow& outflow() const { return outflow_; }
  // Whether this node has at some time had all that the peer had.
  bool caught_up() const { return caught_up_; }

 private:
  struct Intake {
    std::shared_ptr<SnapshotSink> sink;
    Network::Task done;
    uint64_t pieces = 0;
    Duration last_piece;
  };

  Status Take(const Pulse& pulse);
  Status Take(Entries entries);
  Status Take(Stored stored);
  Status Take(Ask ask);
  Status Take(Answer answer);
  Status Take(Fetch fetch);
  Status Take(Piece piece);
  static Status Take(const Hello& /*hello*/) { return Malformed("it greeted twice"); }
  static Status Take(const Farewell& farewell) { return Unavailable(farewell.reason); }

  Status Store(size_t bytes, Local::Plan plan, Network::Task then);
  void CheckForRollback(const store::Frontier& has);
  void SendNow(Message message);
  void Check(const Status& status);

  Local& local_;
  Observer& observer_;
  const ConnectionId connection_;
  const Member& member_;
  Outflow outflow_;
  const std::shared_ptr<Inflow> inflow_;
  std::optional<Intake> intake_;
  PeerView view_;
  Status failure_;
  bool heard_ = false;
  bool caught_up_ = false;
  bool pump_posted_ = false;

  PeerView told_;  // What this node's pulses have said.
  Duration next_pulse_{};
  std::optional<Duration> echo_offset_;  // From this node's steady clock to the peer's.
};

}  // namespace terse::cluster
