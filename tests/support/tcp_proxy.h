// A stretch of network that a test can slow down or break.
#pragma once

#include <cstdint>
#include <list>
#include <mutex>
#include <thread>

#include "support/reserved_port.h"
#include "terse/base/clock.h"

namespace terse::testing {

enum class Wire : uint8_t {
  kWhole,
  kCut,        // Connections end, with what is in flight, and new ones end at once.
  kBlackHole,  // Connections seem open, and nothing arrives until the wire is whole again.
};

// Passes connections on to `target`, on a thread of its own. Any thread may call, and a change
// holds from the moment that the call returns.
class TcpProxy {
 public:
  explicit TcpProxy(const ReservedPort& target);
  ~TcpProxy();

  http::ListenAddress address() const { return port_.address(); }
  void Set(Wire wire);
  // In each direction, for bytes that have not yet been sent.
  void Delay(Duration one_way);

 private:
  class Connection;

  void Run();
  void Accept();
  void Wake();

  const sockaddr_in target_;
  const ReservedPort port_;
  const Descriptor wakeups_;

  std::mutex mutex_;
  Wire wire_ = Wire::kWhole;
  Duration delay_{};
  bool stopping_ = false;
  std::list<Connection> connections_;

  std::thread thread_;
};

}  // namespace terse::testing
