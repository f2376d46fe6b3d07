#include "support/tcp_proxy.h"

#include <netinet/tcp.h>
#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <deque>
#include <string>
#include <vector>

namespace terse::testing {
namespace {

using Timer = std::chrono::steady_clock;

// What the proxy's thread sleeps until.
struct Awaited {
  void Add(int socket, int16_t events) { sockets.push_back({socket, events, 0}); }
  void Wait() {
    const Duration left = std::chrono::ceil<Duration>(deadline - Timer::now());
    poll(sockets.data(), sockets.size(), std::max(0, static_cast<int>(left.count())));
  }

  std::vector<pollfd> sockets;
  Timer::time_point deadline = Timer::now() + std::chrono::minutes(1);
};

// One direction of a connection.
class Stream {
 public:
  Stream(int from, int to) : from_(from), to_(to) {}

  // Returns false once its end has been delivered, or the receiver has gone.
  bool Pump(Duration delay, Awaited& awaited) {
    Read(delay);
    const bool open = Write(awaited);
    if (has_room()) awaited.Add(from_, POLLIN);
    return open;
  }

 private:
  static constexpr size_t kMaxChunks = 1024;

  struct Chunk {
    Timer::time_point due;
    std::string bytes;  // Empty at the end of the stream.
  };

  bool has_room() const { return !ended_ && chunks_.size() < kMaxChunks; }

  void Read(Duration delay) {
    std::array<char, 16384> buffer;
    while (has_room()) {
      const ssize_t count = recv(from_, buffer.data(), buffer.size(), MSG_DONTWAIT);
      if (count < 0 && errno == EAGAIN) return;
      ended_ = count <= 0;
      chunks_.push_back({Timer::now() + delay, std::string(buffer.data(), ended_ ? 0 : count)});
    }
  }

  bool Write(Awaited& awaited) {
    while (!chunks_.empty()) {
      auto& [due, bytes] = chunks_.front();
      if (due > Timer::now()) {
        awaited.deadline = std::min(awaited.deadline, due);
        return true;
      }
      if (bytes.empty()) return false;
      const ssize_t count = send(to_, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
      if (count < 0) {
        const bool full = errno == EAGAIN;
        awaited.Add(to_, POLLOUT);
        return full;
      }
      if (bytes.erase(0, count).empty()) chunks_.pop_front();
    }
    return true;
  }

  int from_;
  int to_;
  std::deque<Chunk> chunks_;
  bool ended_ = false;
};

}  // namespace

class TcpProxy::Connection {
 public:
  Connection(Descriptor client, Descriptor server)
      : client_(std::move(client)), server_(std::move(server)) {
    const int on = 1;
    for (const int socket : {client_.get(), server_.get()}) {
      setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    }
  }

  // Returns false once it has ended.
  bool Pump(Duration delay, Awaited& awaited) {
    return !cut_ && out_.Pump(delay, awaited) && back_.Pump(delay, awaited);
  }
  void Cut() { cut_ = true; }
  bool cut() const { return cut_; }

 private:
  Descriptor client_;
  Descriptor server_;
  Stream out_{client_.get(), server_.get()};
  Stream back_{server_.get(), client_.get()};
  bool cut_ = false;
};

TcpProxy::TcpProxy(const ReservedPort& target)
    : target_(target.socket_address()), wakeups_(eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)) {
  if (listen(port_.socket_descriptor(), SOMAXCONN) != 0) throw std::runtime_error("cannot listen");
  thread_ = std::thread(&TcpProxy::Run, this);
}

TcpProxy::~TcpProxy() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  Wake();
  thread_.join();
}

void TcpProxy::Set(Wire wire) {
  const std::scoped_lock lock(mutex_);
  wire_ = wire;
  if (wire == Wire::kCut) std::ranges::for_each(connections_, &Connection::Cut);
  Wake();
}

void TcpProxy::Delay(Duration one_way) {
  const std::scoped_lock lock(mutex_);
  delay_ = one_way;
}

void TcpProxy::Run() {
  for (std::unique_lock lock(mutex_); !stopping_;) {
    eventfd_t ignored = 0;
    eventfd_read(wakeups_.get(), &ignored);
    Awaited awaited;
    awaited.Add(wakeups_.get(), POLLIN);
    awaited.Add(port_.socket_descriptor(), POLLIN);
    Accept();
    connections_.remove_if([&](Connection& connection) {
      return wire_ == Wire::kBlackHole ? connection.cut() : !connection.Pump(delay_, awaited);
    });
    lock.unlock();
    awaited.Wait();
    lock.lock();
  }
}

void TcpProxy::Accept() {
  Descriptor client(accept4(port_.socket_descriptor(), nullptr, nullptr, SOCK_CLOEXEC));
  if (!client.valid() || wire_ == Wire::kCut) return;
  Descriptor server(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (!server.valid()) return;
  if (connect(server.get(), reinterpret_cast<const sockaddr*>(&target_), sizeof target_) == 0) {
    connections_.emplace_back(std::move(client), std::move(server));
  }
}

void TcpProxy::Wake() { eventfd_write(wakeups_.get(), 1); }

}  // namespace terse::testing
