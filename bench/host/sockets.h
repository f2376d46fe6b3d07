// TCP on 127.0.0.1, the only address that the benchmark listens on or connects to.
#pragma once

#include <cstdint>

#include "terse/base/files.h"
#include "terse/base/status.h"

namespace terse::bench {

// Both give non-blocking sockets with Nagle's algorithm off.
StatusOr<Descriptor> Listen(uint16_t port);
// A refusal may show only at the first send.
StatusOr<Descriptor> Connect(uint16_t port);

StatusOr<uint16_t> FreePort();
bool IsListening(uint16_t port);

}  // namespace terse::bench
