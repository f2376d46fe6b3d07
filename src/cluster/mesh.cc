#include "cluster/mesh.h"

#include <algorithm>
#include <utility>

#include "cluster/admission.h"
#include "terse/base/log.h"
#include "terse/base/text.h"

namespace terse::cluster {
namespace {

using namespace std::chrono_literals;

constexpr Duration kSilence = 3s;
constexpr Duration kFirstBackOff = 50ms;
constexpr Duration kLongestBackOff = 500ms;
// For a peer that this node cannot dial, to dial in.
constexpr Duration kInboundGrace = 1500ms;
constexpr Duration kStrangerMemory = 10s;

Farewell Because(const Status& why) { return {std::string(MessageOf(why)), {}}; }

// Returns whether it had come up.
bool DropChannel(Peer& peer) {
  const std::shared_ptr<Channel> channel = std::exchange(peer.channel, nullptr);
  if (!channel->was_up()) return false;
  peer.confirmed = channel->outflow().confirmed();
  peer.voted = channel->view().voting;
  return true;
}

}  // namespace

Mesh::Mesh(Local& local, Observer& observer)
    : local_(local),
      observer_(observer),
      last_tick_(local.clock.Elapsed()),
      origin_(local.origin()) {
  for (const Member& member : local.options.nodes) {
    if (&member != &local.self && (member.slot || local.self.slot)) peers_.push_back({member});
  }
}

std::vector<const Peer*> Mesh::members() const {
  std::vector<const Peer*> members;
  for (const Peer& peer : peers_) {
    if (local_.standing().roster.Has(peer.member)) members.push_back(&peer);
  }
  return members;
}

std::vector<const Peer*> Mesh::voters() const {
  std::vector<const Peer*> voters = members();
  std::erase_if(voters, [](const Peer* peer) { return !peer->member.slot; });
  return voters;
}

Peer* Mesh::Find(std::string_view name) {
  const auto found =
      std::ranges::find_if(peers_, [name](const Peer& peer) { return peer.member.name == name; });
  return found != peers_.end() ? &*found : nullptr;
}

void Mesh::Tick() {
  const Duration now = local_.clock.Elapsed();
  // If this process was held up, the silence was its own.
  if (now - std::exchange(last_tick_, now) > kSilence / 3) {
    for (auto& [id, connection] : connections_) connection.last_heard = now;
  }
  if (now > stranger_seen_ + kStrangerMemory) stranger_.clear();
  CheckConnections(now);
  for (Peer& peer : peers_) {
    if (peer.channel) {
      peer.channel->Tick();
    } else if (!local_.standing().roster.Has(peer.member)) {
      peer.down = true;
    } else if (peer.dialling == 0 && now >= peer.next_dial && local_.usable()) {
      Dial(peer);
    }
  }
}

void Mesh::CheckConnections(Duration now) {
  const bool reopened = std::exchange(origin_, local_.origin()) != local_.origin();
  const bool disk_failed = reopened || !local_.usable();
  for (auto next = connections_.begin(); next != connections_.end();) {
    const auto& [id, connection] = *next++;
    const Peer* peer = connection.admitted;
    if (disk_failed) {
      Drop(id, {StrFormat("%s cannot write to its disk", local_.self.name), {}}, false);
    } else if (now > connection.last_heard + kSilence) {
      Drop(id, {StrFormat("no answer for %s", FormatDuration(kSilence)), {}}, true);
    } else if (peer != nullptr && !local_.standing().roster.Has(peer->member)) {
      Drop(id, {StrFormat("%s was removed from the cluster", peer->member.name), {}}, true);
    }
  }
}

void Mesh::Pump() {
  for (Peer& peer : peers_) {
    if (peer.channel) peer.channel->Pump();
  }
}

void Mesh::Announce() {
  CheckConnections(last_tick_);
  for (Peer& peer : peers_) {
    if (peer.channel) peer.channel->SendPulse();
  }
  Pump();
}

void Mesh::Dial(Peer& peer) { peer.dialling = local_.network.Dial(peer.member); }

void Mesh::Opened(ConnectionId id) {
  const auto dialled = std::ranges::find(peers_, id, &Peer::dialling);
  Peer* peer = dialled != peers_.end() ? &*dialled : nullptr;
  if (peer != nullptr) peer->dialled_before = true;
  const Duration now = local_.clock.Elapsed();
  connections_[id] = {.dialled = peer, .since = now, .last_heard = now};
  local_.network.Send(id, Frame(Greet(local_, peer != nullptr ? &peer->member : nullptr)));
}

void Mesh::Received(ConnectionId id, std::string_view bytes) {
  auto found = connections_.find(id);
  if (found == connections_.end()) return;
  found->second.last_heard = local_.clock.Elapsed();
  found->second.reader.Feed(bytes);
  for (; found != connections_.end(); found = connections_.find(id)) {
    StatusOr<std::optional<Message>> message = found->second.reader.Next();
    if (!message.ok()) Drop(id, Because(message.status()), true);
    if (!message.ok() || !*message) return;
    Take(id, found->second, **std::move(message));
  }
}

void Mesh::Take(ConnectionId id, Connection& connection, Message message) {
  if (auto* farewell = std::get_if<Farewell>(&message)) {
    if (connection.admitted != nullptr && !farewell->removal.empty()) {
      AcceptRemoval(*connection.admitted, std::move(farewell->removal));
    }
    local_.network.Close(id);
    Forget(id, Printable(farewell->reason), false);
  } else if (connection.admitted != nullptr) {
    connection.admitted->channel->Receive(std::move(message));
  } else if (const auto* hello = std::get_if<Hello>(&message)) {
    Admit(id, connection, *hello);
  } else {
    Drop(id, {"it did not begin with a greeting", {}}, true);
  }
}

void Mesh::Admit(ConnectionId id, Connection& connection, const Hello& hello) {
  const Member* dialled = connection.dialled != nullptr ? &connection.dialled->member : nullptr;
  Status admitted = CheckHello(local_, hello, dialled);
  Peer* peer = Find(hello.name);
  if (admitted.ok() && peer == nullptr) admitted = Invalid("two edges do not replicate together");
  const Connection* rival =
      admitted.ok() && peer->channel ? &connections_.at(peer->channel->connection()) : nullptr;
  if (rival != nullptr && rival->epoch != hello.epoch) {
    admitted = Invalid(StrFormat("another node with the name %s is connected to %s", hello.name,
                                 local_.self.name));
  }
  if (!admitted.ok()) {
    Refuse(id, hello, admitted);
    return;
  }
  if (rival != nullptr) {
    // Both ends keep the one that the lesser name dialled, and of two such the later.
    const auto preferred = [&](const Connection& c) {
      return (c.dialled != nullptr) == (local_.self.name < hello.name);
    };
    const bool keep_rival = preferred(*rival) && !preferred(connection);
    Drop(keep_rival ? id : peer->channel->connection(), {}, false);
    if (keep_rival) return;
  }
  connection.admitted = peer;
  connection.epoch = hello.epoch;
  peer->channel = std::make_shared<Channel>(local_, static_cast<Channel::Observer&>(*this), id,
                                            peer->member, hello);
  peer->channel->SendPulse();
}

void Mesh::Refuse(ConnectionId id, const Hello& hello, const Status& why) {
  Farewell farewell = Because(why);
  Peer* peer = Find(hello.name);
  if (absl::IsPermissionDenied(why)) {
    const auto read = [&hello](store::Reader& reader) {
      return reader.GetRecord(store::Kind::kRemoval, hello.name).value_or(store::Record());
    };
    farewell.removal = local_.store.Read(read).value_or(store::Record()).bytes();
    if (hello.empty && peer != nullptr) observer_.Returned(peer->member);
  } else if (connections_.at(id).dialled == nullptr && !absl::IsUnavailable(why)) {
    if (stranger_ != farewell.reason) LogWarning(StrFormat("refused a node: %s", farewell.reason));
    stranger_ = farewell.reason;
    stranger_seen_ = local_.clock.Elapsed();
  }
  Drop(id, std::move(farewell), true);
}

// The record merges like any other, so one from before a readmission changes nothing.
void Mesh::AcceptRemoval(const Peer& by, std::string record) {
  std::optional<store::Record> removal = store::Record::Decode(std::move(record));
  if (!removal || !local_.standing().roster.Has(local_.self)) return;
  auto plan = [&self = local_.self, &by = by.member,
               removal = *std::move(removal)](store::Transaction& transaction) {
    if (!IsEmpty(transaction) && ReadMembership(transaction, by.name) == Membership::kMember) {
      transaction.Apply(store::Kind::kRemoval, self.name, removal);
    }
    return OkStatus();
  };
  local_.Change(std::move(plan), [](const Status& /*stored*/) {});
}

void Mesh::Changed(Channel& channel) {
  Peer& peer = *Find(channel.member().name);
  if (peer.ups == 0 || !peer.error.empty()) LogInfo(StrFormat("%s is connected", peer.member.name));
  peer.down = false;
  peer.error.clear();
  ++peer.ups;
  observer_.PeersChanged();
}

void Mesh::Failed(Channel& channel) {
  local_.network.Post([this, id = channel.connection(), farewell = Because(channel.failure())] {
    if (connections_.contains(id)) Drop(id, farewell, false);
  });
}

void Mesh::Closed(ConnectionId id, const Status& why) { Forget(id, MessageOf(why), false); }

void Mesh::Drop(ConnectionId id, Farewell farewell, bool known_down) {
  const std::string reason = farewell.reason;
  local_.network.Send(id, Frame(std::move(farewell)));
  local_.network.Close(id);
  Forget(id, reason, known_down);
}

void Mesh::AwaitInbound(Peer& peer) {
  local_.network.After(kInboundGrace, [this, &peer, ups = peer.ups] {
    if (peer.ups != ups || std::exchange(peer.down, true)) return;
    observer_.PeersChanged();
  });
}

void Mesh::Forget(ConnectionId id, std::string_view reason, bool known_down) {
  const auto ended = connections_.extract(id);
  const Duration now = local_.clock.Elapsed();
  for (Peer& peer : peers_) {
    const bool was_channel = peer.channel && peer.channel->connection() == id;
    if (!was_channel && peer.dialling != id) continue;
    if (peer.dialling == id) peer.dialling = 0;
    const bool was_up = was_channel && DropChannel(peer);
    if (peer.channel) continue;
    const bool lasted = was_up && now - ended.mapped().since > kSilence;
    peer.back_off =
        lasted ? Duration() : std::clamp(2 * peer.back_off, kFirstBackOff, kLongestBackOff);
    peer.next_dial = now + peer.back_off;
    if (!reason.empty()) NoteLoss(peer, reason, known_down, was_up);
  }
}

void Mesh::NoteLoss(Peer& peer, std::string_view reason, bool known_down, bool was_up) {
  // A connection that merely broke says nothing yet. The next dial will.
  if (known_down || (!was_up && peer.dialled_before)) peer.down = true;
  if (!peer.down && !was_up) AwaitInbound(peer);
  if (std::exchange(peer.error, reason) != reason) {
    LogWarning(StrFormat("no connection to %s: %s", peer.member.name, reason));
  }
  local_.network.Post([this] { observer_.PeersChanged(); });
}

}  // namespace terse::cluster
