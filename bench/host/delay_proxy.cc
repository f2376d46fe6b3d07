#include "host/delay_proxy.h"

#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <deque>
#include <list>
#include <string>
#include <vector>

#include "terse/base/threads.h"
#include "terse/base/units.h"

namespace terse::bench {
namespace {

constexpr size_t kReadBytes = 256 * kKiB;
// In one direction of one connection. Only a receiver that falls behind lets it fill.
constexpr size_t kMaxHeldBytes = 64 * kMiB;
constexpr Nanos kStopCheckPeriod = 100ms;

// One direction of a connection.
class DelayLine {
 public:
  DelayLine(int from, int to) : from_(from), to_(to) {}

  bool finished() const { return ended_ && held_.empty(); }

  // Adds the sockets that it waits for, and brings `wake` forward to when it has more to send.
  void Watch(std::vector<pollfd>& sockets, Instant& wake) const {
    if (has_room()) sockets.push_back(Readable(from_));
    if (held_.empty()) return;
    if (blocked_) {
      sockets.push_back(Writable(to_));
    } else {
      wake = std::min(wake, held_.front().due);
    }
  }

  void Advance(std::span<char> scratch) {
    if (has_room()) Receive(scratch);
    blocked_ = false;
    while (!blocked_ && !held_.empty() && held_.front().due <= SteadyClock::now()) SendOldest();
  }

 private:
  struct Chunk {
    Instant due;
    std::string bytes;  // Empty for the end of the stream.
  };

  bool has_room() const { return !ended_ && held_bytes_ < kMaxHeldBytes; }

  void Receive(std::span<char> scratch) {
    const ssize_t result = recv(from_, scratch.data(), scratch.size(), 0);
    if (result < 0 && errno == EAGAIN) return;
    ended_ = result <= 0;
    const size_t size = ended_ ? 0 : static_cast<size_t>(result);
    held_.push_back({SteadyClock::now() + kOneWayDelay, std::string(scratch.data(), size)});
    held_bytes_ += size;
  }

  // What a broken connection cannot take is dropped; the other line reports the break.
  void SendOldest() {
    std::string& bytes = held_.front().bytes;
    const ssize_t result = bytes.empty() ? shutdown(to_, SHUT_WR)
                                         : send(to_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    auto gone = static_cast<size_t>(result);
    if (result < 0) gone = errno == EAGAIN ? 0 : bytes.size();
    held_bytes_ -= gone;
    blocked_ = !bytes.erase(0, gone).empty();
    if (!blocked_) held_.pop_front();
  }

  int from_;
  int to_;
  std::deque<Chunk> held_;
  size_t held_bytes_ = 0;
  bool ended_ = false;
  bool blocked_ = false;
};

struct Tunnel {
  bool finished() const { return std::ranges::all_of(lines, &DelayLine::finished); }

  Descriptor client;
  Descriptor server;
  std::array<DelayLine, 2> lines = {DelayLine(client.get(), server.get()),
                                    DelayLine(server.get(), client.get())};
};

// If the target is not listening, the client sees its connection closed.
void Admit(const Descriptor& listener, uint16_t target_port, std::list<Tunnel>& tunnels) {
  StatusOr<Descriptor> client = Accept(listener);
  if (!client.ok()) return;
  StatusOr<Descriptor> server = Connect(target_port);
  if (server.ok()) tunnels.push_back({*std::move(client), *std::move(server)});
}

void Relay(const std::stop_token& stop, const Descriptor& listener, uint16_t target_port) {
  NameThread("delay-proxy");
  std::list<Tunnel> tunnels;
  std::vector<char> scratch(kReadBytes);
  while (!stop.stop_requested()) {
    std::vector<pollfd> sockets = {Readable(listener.get())};
    Instant wake = SteadyClock::now() + kStopCheckPeriod;
    for (const Tunnel& tunnel : tunnels) {
      for (const DelayLine& line : tunnel.lines) line.Watch(sockets, wake);
    }
    AwaitSockets(sockets, wake);
    if (sockets.front().revents != 0) Admit(listener, target_port, tunnels);
    for (Tunnel& tunnel : tunnels) {
      for (DelayLine& line : tunnel.lines) line.Advance(scratch);
    }
    tunnels.remove_if([](const Tunnel& tunnel) { return tunnel.finished(); });
  }
}

void AwaitInput(const Descriptor& socket) {
  std::array sockets = {Readable(socket.get())};
  AwaitSockets(sockets, SteadyClock::now() + 5s);
}

Status PassByte(const Descriptor& from, const Descriptor& to) {
  char byte = 0;
  if (send(from.get(), &byte, 1, MSG_NOSIGNAL) != 1) return SystemError("sending to the proxy");
  AwaitInput(to);
  return recv(to.get(), &byte, 1, 0) == 1 ? OkStatus() : SystemError("receiving from the proxy");
}

}  // namespace

StatusOr<std::unique_ptr<DelayProxy>> DelayProxy::Start(uint16_t target_port) {
  TERSE_ASSIGN(Descriptor listener, Listen(0));
  TERSE_ASSIGN(const uint16_t port, PortOf(listener));
  return std::make_unique<DelayProxy>(std::move(listener), port, target_port);
}

DelayProxy::DelayProxy(Descriptor listener, uint16_t port, uint16_t target_port)
    : listener_(std::move(listener)),
      port_(port),
      thread_(Relay, std::cref(listener_), target_port) {}

StatusOr<Nanos> MeasureRoundTrip() {
  TERSE_ASSIGN(const Descriptor listener, Listen(0));
  TERSE_ASSIGN(const uint16_t port, PortOf(listener));
  TERSE_ASSIGN(const auto proxy, DelayProxy::Start(port));
  TERSE_ASSIGN(const Descriptor near, Connect(proxy->port()));
  AwaitInput(listener);
  TERSE_ASSIGN(const Descriptor far, Accept(listener));
  std::array<Nanos, 9> times = {};
  for (Nanos& time : times) {
    const Instant start = SteadyClock::now();
    TERSE_TRY(PassByte(near, far));
    TERSE_TRY(PassByte(far, near));
    time = SteadyClock::now() - start;
  }
  std::ranges::sort(times);
  Progress(StrFormat("the proxy's round trip is %.2f to %.2f ms", InMillis(times.front()),
                     InMillis(times.back())));
  return times[times.size() / 2];
}

}  // namespace terse::bench
