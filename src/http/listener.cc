#include "terse/http/listener.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <filesystem>

#include "http/socket_address.h"

namespace terse::http {
namespace {

constexpr int kBacklog = 65535;  // The kernel lowers it to net.core.somaxconn.
constexpr int kListenerType = SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC;

SocketAddress ToSocketAddress(const ListenAddress& address) {
  SocketAddress result{.v6 = {}};
  if (inet_pton(AF_INET, address.host.c_str(), &result.v4.sin_addr) == 1) {
    result.v4.sin_family = AF_INET;
    result.v4.sin_port = htons(address.port);
  } else {
    inet_pton(AF_INET6, address.host.c_str(), &result.v6.sin6_addr);
    result.v6.sin6_family = AF_INET6;
    result.v6.sin6_port = htons(address.port);
  }
  return result;
}

void SetOption(const Descriptor& socket, int level, int option, int value) {
  setsockopt(socket.get(), level, option, &value, sizeof value);
}

// The first socket shares its port only once it is bound. Otherwise it would join another
// process that listens there, instead of failing.
bool Listen(const Descriptor& socket, SocketAddress& address, bool first) {
  SetOption(socket, SOL_SOCKET, SO_REUSEADDR, 1);
  SetOption(socket, SOL_SOCKET, SO_REUSEPORT, first ? 0 : 1);
  SetOption(socket, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  SetOption(socket, IPPROTO_TCP, TCP_NODELAY, 1);       // Connections inherit it.
  SetOption(socket, IPPROTO_TCP, TCP_DEFER_ACCEPT, 1);  // A connection arrives with its request.
  socklen_t size = sizeof address;
  if (bind(socket.get(), &address.any, size) != 0) return false;
  SetOption(socket, SOL_SOCKET, SO_REUSEPORT, 1);
  return listen(socket.get(), kBacklog) == 0 && getsockname(socket.get(), &address.any, &size) == 0;
}

// Calls bind or connect. A path too long for sockaddr_un is reached through its open directory.
bool AttachUnix(const Descriptor& socket, const std::filesystem::path& path,
                int (*attach)(int, const sockaddr*, socklen_t)) {
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  std::string name = path;
  Descriptor directory;
  if (name.size() >= sizeof address.sun_path) {
    directory = Descriptor(open(path.parent_path().c_str(), O_PATH | O_CLOEXEC));
    if (!directory.valid()) return false;
    name = StrFormat("/proc/self/fd/%d/%s", directory.get(), path.filename().string());
  }
  name.copy(address.sun_path, sizeof address.sun_path - 1);
  return attach(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

}  // namespace

StatusOr<TcpListeners> ListenTcp(const ListenAddress& address, size_t count) {
  TcpListeners listeners{.address = address, .sockets = {}};
  SocketAddress bound = ToSocketAddress(address);
  while (listeners.sockets.size() < count) {
    Descriptor listener(socket(bound.any.sa_family, kListenerType, 0));
    if (!listener.valid() || !Listen(listener, bound, listeners.sockets.empty())) {
      return SystemError("cannot listen on " + address.ToString());
    }
    listeners.sockets.push_back(std::move(listener));
  }
  listeners.address.port = ntohs(bound.v4.sin_port);  // In the same place for both families.
  return listeners;
}

StatusOr<Descriptor> ListenUnix(const std::string& path) {
  unlink(path.c_str());
  Descriptor listener(socket(AF_UNIX, kListenerType, 0));
  // Linux gives the file the socket's mode, so there is no moment at which others may connect.
  if (!listener.valid() || fchmod(listener.get(), 0600) != 0 || !AttachUnix(listener, path, bind) ||
      listen(listener.get(), kBacklog) != 0) {
    return SystemError("cannot listen on " + path);
  }
  return listener;
}

StatusOr<Descriptor> ConnectUnix(const std::string& path) {
  Descriptor connection(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (!connection.valid() || !AttachUnix(connection, path, connect)) {
    return SystemError("cannot connect to " + path);
  }
  return connection;
}

}  // namespace terse::http
