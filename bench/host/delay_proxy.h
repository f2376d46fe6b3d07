// Distance between two servers on one machine.
#pragma once

#include <cstdint>
#include <memory>
#include <thread>

#include "host/sockets.h"
#include "host/waiting.h"

namespace terse::bench {

inline constexpr Nanos kOneWayDelay = 40ms;

// Passes connections on to another port, and holds each byte, and each close, for kOneWayDelay in
// either direction. It loses nothing, and can carry over a gigabyte a second. Runs on a thread of
// its own until destroyed.
class DelayProxy {
 public:
  static StatusOr<std::unique_ptr<DelayProxy>> Start(uint16_t target_port);

  DelayProxy(Descriptor listener, uint16_t port, uint16_t target_port);

  uint16_t port() const { return port_; }

 private:
  Descriptor listener_;
  uint16_t port_;
  std::jthread thread_;
};

// The median time that a byte takes through a new proxy and back.
StatusOr<Nanos> MeasureRoundTrip();

}  // namespace terse::bench
