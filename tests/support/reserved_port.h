#pragma once

#include <arpa/inet.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <cstdint>
#include <stdexcept>

#include "terse/base/files.h"
#include "terse/http/address.h"

namespace terse::testing {

// A free port on loopback, which the kernel gives to nobody else for as long as this lives. A
// server that sets SO_REUSEADDR can listen there, stop, and listen again.
class ReservedPort {
 public:
  ReservedPort() : socket_(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)) {
    if (!socket_.valid()) throw std::runtime_error("cannot open a socket");
    const int on = 1;
    setsockopt(socket_.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    bound_.sin_family = AF_INET;
    bound_.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    socklen_t size = sizeof bound_;
    auto* name = reinterpret_cast<sockaddr*>(&bound_);
    if (bind(socket_.get(), name, size) != 0 || getsockname(socket_.get(), name, &size) != 0) {
      throw std::runtime_error("cannot reserve a port");
    }
  }

  http::ListenAddress address() const { return {"127.0.0.1", ntohs(bound_.sin_port)}; }
  const sockaddr_in& socket_address() const { return bound_; }
  // Does not block.
  int socket_descriptor() const { return socket_.get(); }

 private:
  Descriptor socket_;
  sockaddr_in bound_{};
};

}  // namespace terse::testing
