// Keeps one connection to each peer. Both ends dial, so a route in either direction is enough.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "cluster/channel.h"
#include "cluster/peer.h"
#include "cluster/wire.h"

namespace terse::cluster {

class Mesh final : public Network::Listener, private Channel::Observer {
 public:
  class Observer {
   public:
    virtual void Asked(Channel& channel, Ask ask) = 0;
    virtual void Answered(Channel& channel, Answer answer) = 0;
    // A peer has come, gone, or been filled.
    virtual void PeersChanged() = 0;
    virtual void Confirmed() = 0;
    // A removed node has come back with no data.
    virtual void Returned(const Member& member) = 0;

   protected:
    ~Observer() = default;
  };

  Mesh(Local& local, Observer& observer);

  void Tick();
  // Tells every peer of what has become durable, and of this node's standing.
  void Pump();
  void Announce();

  // They never move. Edges have nothing to say to each other, and are not each other's peers.
  const std::vector<Peer>& peers() const { return peers_; }
  // Those that are not removed, and of those the regions.
  std::vector<const Peer*> members() const;
  std::vector<const Peer*> voters() const;
  // Why the latest node that is no peer, or is not who it says, was refused; empty if none was.
  const std::string& stranger() const { return stranger_; }

 private:
  struct Connection {
    Peer* dialled = nullptr;
    Peer* admitted = nullptr;
    uint64_t epoch = 0;  // The peer's.
    Duration since{};
    Duration last_heard{};
    FrameReader reader = {};
  };

  void Opened(ConnectionId id) override;
  void Received(ConnectionId id, std::string_view bytes) override;
  void Closed(ConnectionId id, const Status& why) override;

  void Asked(Channel& channel, Ask ask) override { observer_.Asked(channel, std::move(ask)); }
  void Answered(Channel& channel, Answer answer) override {
    observer_.Answered(channel, std::move(answer));
  }
  void Changed(Channel& channel) override;
  void Confirmed() override { observer_.Confirmed(); }
  void Failed(Channel& channel) override;

  void Take(ConnectionId id, Connection& connection, Message message);
  void Admit(ConnectionId id, Connection& connection, const Hello& hello);
  void Refuse(ConnectionId id, const Hello& hello, const Status& why);
  void AcceptRemoval(const Peer& by, std::string record);
  void CheckConnections(Duration now);
  void Dial(Peer& peer);
  void AwaitInbound(Peer& peer);
  // An empty reason means that the two have another connection.
  void Drop(ConnectionId id, Farewell farewell, bool known_down);
  void Forget(ConnectionId id, std::string_view reason, bool known_down);
  void NoteLoss(Peer& peer, std::string_view reason, bool known_down, bool was_up);
  Peer* Find(std::string_view name);

  Local& local_;
  Observer& observer_;
  std::vector<Peer> peers_;
  std::map<ConnectionId, Connection> connections_;
  std::string stranger_;
  Duration stranger_seen_{};
  Duration last_tick_;
  store::Origin origin_;  // Under which the connections were made.
};

}  // namespace terse::cluster
