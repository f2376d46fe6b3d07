#include "host/sockets.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>

namespace terse::bench {
namespace {

sockaddr_in Loopback(uint16_t port) {
  sockaddr_in address = {};
  address.sin_family = AF_INET;
  address.sin_port = htons(port);
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  return address;
}

sockaddr* Generic(sockaddr_in& address) { return reinterpret_cast<sockaddr*>(&address); }

StatusOr<Descriptor> NewSocket() {
  Descriptor result(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!result.valid()) return SystemError("creating a socket");
  const int on = 1;
  setsockopt(result.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  return result;
}

}  // namespace

StatusOr<Descriptor> Listen(uint16_t port) {
  TERSE_ASSIGN(Descriptor result, NewSocket());
  sockaddr_in address = Loopback(port);
  if (bind(result.get(), Generic(address), sizeof address) != 0) return SystemError("binding");
  if (listen(result.get(), SOMAXCONN) != 0) return SystemError("listening");
  return result;
}

StatusOr<Descriptor> Connect(uint16_t port) {
  TERSE_ASSIGN(Descriptor result, NewSocket());
  sockaddr_in address = Loopback(port);
  if (connect(result.get(), Generic(address), sizeof address) != 0 && errno != EINPROGRESS) {
    return SystemError("connecting");
  }
  return result;
}

StatusOr<Descriptor> Accept(const Descriptor& listener) {
  Descriptor result(accept4(listener.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (!result.valid()) return SystemError("accepting");
  return result;
}

StatusOr<uint16_t> PortOf(const Descriptor& listener) {
  sockaddr_in address = {};
  socklen_t size = sizeof address;
  if (getsockname(listener.get(), Generic(address), &size) != 0) {
    return SystemError("finding a listener's port");
  }
  return ntohs(address.sin_port);
}

StatusOr<uint16_t> FreePort() {
  TERSE_ASSIGN(const Descriptor listener, Listen(0));
  return PortOf(listener);
}

bool IsListening(uint16_t port) {
  const StatusOr<Descriptor> probe = Connect(port);
  sockaddr_in peer = {};
  socklen_t size = sizeof peer;
  return probe.ok() && getpeername(probe->get(), Generic(peer), &size) == 0;
}

void AwaitSockets(std::span<pollfd> sockets, Instant deadline) {
  const Nanos left = std::max<Nanos>(deadline - SteadyClock::now(), {});
  const timespec timeout = {.tv_sec = left / 1s, .tv_nsec = (left % 1s).count()};
  // Timers are 50 µs late by default. That is restored, since a child would inherit the change.
  prctl(PR_SET_TIMERSLACK, 1);
  ppoll(sockets.data(), sockets.size(), &timeout, nullptr);
  prctl(PR_SET_TIMERSLACK, 0);
}

}  // namespace terse::bench
