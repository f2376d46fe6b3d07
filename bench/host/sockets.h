// TCP on 127.0.0.1, the only address that the benchmark listens on or connects to.
#pragma once

#include <poll.h>

#include <cstdint>
#include <span>

#include "host/waiting.h"
#include "terse/base/files.h"
#include "terse/base/status.h"

namespace terse::bench {

// All three give non-blocking sockets with Nagle's algorithm off.
StatusOr<Descriptor> Listen(uint16_t port);
// A refusal may show only at the first send.
StatusOr<Descriptor> Connect(uint16_t port);
// Fails if no connection is waiting.
StatusOr<Descriptor> Accept(const Descriptor& listener);

StatusOr<uint16_t> PortOf(const Descriptor& listener);
StatusOr<uint16_t> FreePort();
bool IsListening(uint16_t port);

inline pollfd Readable(int socket) { return {.fd = socket, .events = POLLIN, .revents = 0}; }
inline pollfd Writable(int socket) { return {.fd = socket, .events = POLLOUT, .revents = 0}; }
// Sleeps until one of `sockets` is ready, a signal comes, or it is `deadline`.
void AwaitSockets(std::span<pollfd> sockets, Instant deadline);

}  // namespace terse::bench
