// Another node, over all of its connections.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "cluster/channel.h"

namespace terse::cluster {

struct Peer {
  // Null unless it is connected.
  Channel* up() const { return channel && channel->up() ? channel.get() : nullptr; }
  // Null unless it also has data.
  Channel* filled() const { return up() != nullptr && !channel->view().empty ? up() : nullptr; }
  bool unheard() const { return up() == nullptr && !down; }
  // Whether it is known to have nothing to give now, and so is not waited for.
  bool absent() const { return up() != nullptr ? channel->view().empty : down; }

  const Member& member;
  std::shared_ptr<Channel> channel = nullptr;
  // Until a dial has failed, or a connection has gone silent, it may well be there.
  bool down = false;
  std::string error = {};
  std::optional<store::LogIndex> confirmed = {};  // When its last connection ended.
  bool voted = false;                             // At that time.

  ConnectionId dialling = 0;
  bool dialled_before = false;  // With success.
  uint64_t ups = 0;             // How many of its connections have come up.
  Duration next_dial{};
  Duration back_off{};
};

inline std::optional<store::LogIndex> ConfirmedBy(const Peer& peer) {
  return peer.up() != nullptr ? peer.channel->outflow().confirmed() : peer.confirmed;
}

inline bool IsVoting(const Peer& peer) {
  return peer.up() != nullptr ? peer.channel->view().voting : peer.voted;
}

}  // namespace terse::cluster
