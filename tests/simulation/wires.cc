#include "simulation/wires.h"

#include <algorithm>
#include <utility>

#include "simulation/transcript.h"

namespace terse::simulation {
namespace {

constexpr Duration kDialTimeout = 2s;

}  // namespace

Wires::Wires(World& world) : world_(world), ports_(world.scenario.members.size()) {
  routes_.assign(ports_.size(), std::vector<Route>(ports_.size()));
  for (std::vector<Route>& from_one : routes_) {
    for (Route& route : from_one) route.latency = world.dice.Between(0ms, world.scenario.latency);
  }
}

void Wires::BlockUntil(Place from, Place to, Duration time) {
  routes_[from][to].blocked_until = std::max(routes_[from][to].blocked_until, time);
}

bool Wires::CutOne() {
  const ConnectionId connection = PickOpen();
  if (connection != 0) Cut(connection);
  return connection != 0;
}

void Wires::Cut(ConnectionId connection) {
  const End end = *Find(connection);
  world_.Trace("connection %d is cut", connection);
  for (const ConnectionId each : {connection, end.other}) {
    if (End* cut = Find(each)) cut->lost = true;
    Drop(each, world_.now() + world_.dice.UpTo(kLongestReset), "the connection was reset");
  }
}

bool Wires::BlackHoleOne() {
  const ConnectionId connection = PickOpen();
  if (connection == 0) return false;
  world_.Trace("connection %d is black-holed", connection);
  Find(connection)->lost = true;
  End* other = Find(Find(connection)->other);
  if (other != nullptr && world_.dice.OneIn(2)) other->lost = true;
  return true;
}

void Wires::Unplug(Place place) {
  for (auto& [connection, end] : ends_) end.lost |= end.here == place;
}

Wires::End* Wires::Find(ConnectionId connection) {
  const auto found = ends_.find(connection);
  return found != ends_.end() ? &found->second : nullptr;
}

Wires::ConnectionId Wires::PickOpen() {
  std::vector<ConnectionId> open;
  for (const auto& [connection, end] : ends_) {
    if (end.open) open.push_back(connection);
  }
  return open.empty() ? 0 : world_.dice.Pick(open);
}

Duration Wires::DrawArrival(End& sender) {
  const Route& route = routes_[sender.here][sender.there];
  const Duration jitter = world_.dice.UpTo(world_.dice.OneIn(200) ? 1s : route.latency);
  const Duration arrival = std::max(world_.now(), route.blocked_until) + route.latency + jitter;
  return sender.last_arrival = std::max(sender.last_arrival, arrival);
}

void Wires::Connect(ConnectionId dialled) {
  End* end = Find(dialled);
  if (end == nullptr) return;
  const Duration now = world_.now();
  Port* const target = ports_[end->there];
  if (routes_[end->here][end->there].blocked_until > now ||
      routes_[end->there][end->here].blocked_until > now ||
      (target != nullptr && target->strand_.paused())) {
    Drop(dialled, now + kDialTimeout, "the dial timed out");
  } else if (target == nullptr) {
    Drop(dialled, now, "the dial was refused");
  } else {
    end->other = ++last_id_;
    End& accepted = ends_[end->other] = {.here = end->there, .there = end->here, .other = dialled};
    Open(dialled, DrawArrival(accepted));
    Open(end->other, DrawArrival(*end));
  }
}

void Wires::Open(ConnectionId connection, Duration time) {
  Port& port = *ports_[Find(connection)->here];
  port.strand_.At(time, [this, &port, connection] {
    End* end = Find(connection);
    if (end == nullptr) return;
    end->open = true;
    world_.Trace("%s: connection %d to %s is open", NameOf(end->here), connection,
                 NameOf(end->there));
    port.listener_->Opened(connection);
  });
}

void Wires::Carry(End& sender, std::string bytes) {
  if (sender.lost || Find(sender.other) == nullptr) return;
  Port& port = *ports_[sender.there];
  port.strand_.At(DrawArrival(sender), [this, &port, to = sender.other, bytes = std::move(bytes)] {
    if (Find(to) != nullptr) port.listener_->Received(to, bytes);
  });
}

void Wires::HangUp(ConnectionId connection) {
  End* end = Find(connection);
  if (end == nullptr) return;
  if (!end->lost) Drop(end->other, DrawArrival(*end), "the other end closed the connection");
  Forget(connection);
}

void Wires::Drop(ConnectionId connection, Duration time, const char* why) {
  if (Find(connection) == nullptr) return;
  Port& port = *ports_[Find(connection)->here];
  port.strand_.At(time, [this, &port, connection, why] {
    const End* end = Find(connection);
    if (end == nullptr) return;
    const bool known = end->open || end->other == 0 || connection < end->other;  // Or dialled.
    Forget(connection);
    if (known) port.listener_->Closed(connection, Unavailable(why));
  });
}

void Wires::Forget(ConnectionId connection) {
  const End end = ends_.extract(connection).mapped();
  if (!end.open) return;
  ++routes_[end.here][end.there].closures;
  world_.Trace("%s: connection %d to %s has ended", NameOf(end.here), connection,
               NameOf(end.there));
}

void Wires::Port::Start(Listener& listener) {
  listener_ = &listener;
  wires_.ports_[place_] = this;
}

void Wires::Port::Stop() {
  strand_.Stop();
  if (std::exchange(listener_, nullptr) == nullptr) return;
  std::vector<ConnectionId> own;
  for (const auto& [connection, end] : wires_.ends_) {
    if (end.here == place_) own.push_back(connection);
  }
  for (const ConnectionId connection : own) wires_.HangUp(connection);
  wires_.ports_[place_] = nullptr;
}

Wires::ConnectionId Wires::Port::Dial(const cluster::Member& member) {
  const ConnectionId connection = ++wires_.last_id_;
  wires_.ends_[connection] = {.here = place_, .there = member.port};
  After(wires_.routes_[place_][member.port].latency,
        [this, connection] { wires_.Connect(connection); });
  return connection;
}

void Wires::Port::Send(ConnectionId connection, std::string bytes) {
  End* end = wires_.Find(connection);
  if (end == nullptr || !end->open) return;
  World& world = wires_.world_;
  Dice& dice = world.dice;
  if (!end->lost && wires_.tap_ && wires_.tap_(place_, end->there, bytes)) wires_.Cut(connection);
  world.Digest(bytes);
  if (world.tracing()) {
    world.Trace("    %s > %s: %s", wires_.NameOf(place_), wires_.NameOf(end->there),
                Transcribe(bytes));
  }
  while (bytes.size() > 1 && dice.OneIn(6)) {
    const size_t piece = dice.Between(1, bytes.size() - 1);
    wires_.Carry(*end, bytes.substr(0, piece));
    bytes.erase(0, piece);
  }
  wires_.Carry(*end, std::move(bytes));
}

}  // namespace terse::simulation
