// In place of TCP and TLS: ordered streams that arrive late and in pieces, or stop arriving.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "simulation/world.h"
#include "terse/cluster/network.h"

namespace terse::simulation {

// A node's place in Scenario::members.
using Place = size_t;

// For the ends of a connection to hear that it was cut.
inline constexpr Duration kLongestReset = 1s;

class Wires {
 public:
  class Port;

  explicit Wires(World& world);

  // What is sent this way meanwhile arrives afterwards, as it does when TCP tries again.
  void BlockUntil(Place from, Place to, Duration time);
  // Each breaks one connection, and returns whether there was any.
  bool CutOne();
  bool BlackHoleOne();
  // Shows `tap` each message before it is sent. If that returns true, the connection is cut there.
  void Tap(std::function<bool(Place from, Place to, std::string_view frame)> tap) {
    tap_ = std::move(tap);
  }
  // Its connections end without a word to their other ends.
  void Unplug(Place place);
  // Rises whenever a connection from `here` to `there` ends here.
  uint64_t closures(Place here, Place there) const { return routes_[here][there].closures; }

 private:
  using ConnectionId = cluster::ConnectionId;

  struct Route {
    Duration latency{};
    Duration blocked_until{};
    uint64_t closures = 0;
  };

  // One end of a connection, from its dial until its owner closes it or is told that it has closed.
  struct End {
    Place here = 0;
    Place there = 0;
    ConnectionId other = 0;
    Duration last_arrival{};  // Of what it has sent.
    bool open = false;
    bool lost = false;  // Nothing that it sends arrives.
  };

  const std::string& NameOf(Place place) const { return world_.scenario.members[place].name; }
  End* Find(ConnectionId connection);
  ConnectionId PickOpen();
  void Cut(ConnectionId connection);
  Duration DrawArrival(End& sender);
  void Connect(ConnectionId dialled);
  void Open(ConnectionId connection, Duration time);
  void Carry(End& sender, std::string bytes);
  void HangUp(ConnectionId connection);
  void Drop(ConnectionId connection, Duration time, const char* why);
  void Forget(ConnectionId connection);

  World& world_;
  std::vector<std::vector<Route>> routes_;
  std::vector<Port*> ports_;  // Null where no node listens.
  std::map<ConnectionId, End> ends_;
  std::function<bool(Place, Place, std::string_view)> tap_;
  ConnectionId last_id_ = 0;
};

// One process's way onto the wires.
class Wires::Port final : public cluster::Network {
 public:
  Port(Wires& wires, Place place) : wires_(wires), place_(place), strand_(wires.world_.scheduler) {}
  ~Port() override { Stop(); }

  Strand& strand() { return strand_; }

  void Start(Listener& listener) override;
  void Stop() override;
  ConnectionId Dial(const cluster::Member& member) override;
  void Send(ConnectionId connection, std::string bytes) override;
  void Close(ConnectionId connection) override { wires_.HangUp(connection); }
  // No task runs before Start, since a node starts within one task.
  void Post(Task task) override { strand_.After(0ms, std::move(task)); }
  void After(Duration delay, Task task) override { strand_.After(delay, std::move(task)); }

 private:
  friend class Wires;

  Wires& wires_;
  const Place place_;
  Strand strand_;
  Listener* listener_ = nullptr;
};

}  // namespace terse::simulation
