// Listening sockets. They are opened before the server, so that a taken port fails early.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "terse/base/files.h"
#include "terse/base/status.h"
#include "terse/http/address.h"

namespace terse::http {

struct TcpListeners {
  ListenAddress address;            // With the port that was taken.
  std::vector<Descriptor> sockets;  // The kernel spreads connections over them.
};

StatusOr<TcpListeners> ListenTcp(const ListenAddress& address, size_t count);

// Replaces whatever is at `path` with a socket of mode 0600.
StatusOr<Descriptor> ListenUnix(const std::string& path);
StatusOr<Descriptor> ConnectUnix(const std::string& path);

}  // namespace terse::http
