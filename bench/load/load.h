// The two interfaces of load generation: what is asked, and what keeps asking.
#pragma once

#include <cstdint>
#include <string>

#include "host/waiting.h"
#include "load/reply.h"

namespace terse::bench {

// A series of HTTP requests, and the replies that they must get.
class Traffic {
 public:
  virtual ~Traffic() = default;

  // Appends the next request. The result comes back with its reply, as `ticket`.
  virtual uint64_t AppendRequest(std::string& out) = 0;
  // The units of work that `reply` confirms (redirects, links), or an error if it is wrong.
  virtual StatusOr<uint64_t> Check(uint64_t ticket, const Reply& reply) = 0;
};

// A run sends no more requests once it has reached either bound.
struct Limit {
  Nanos time = 30min;
  uint64_t requests = 1'000'000'000;
};

// Clients of one server. Their connections stay open from one run to the next.
class Load {
 public:
  virtual ~Load() = default;

  // Keeps every connection busy up to `limit`, waits for the last replies, and gives the units of
  // work confirmed. After an error, the object must not be used again.
  virtual StatusOr<uint64_t> Run(Limit limit) = 0;
};

inline constexpr size_t kConnections = 128;
// How long clients that wait for a disk sleep between looks, leaving their core to the kernel.
inline constexpr Nanos kWritePause = 50us;

inline Status CheckCount(std::string_view what, uint64_t count, uint64_t expected) {
  if (count == expected) return OkStatus();
  return Invalid(StrFormat("%s: %d instead of %d", what, count, expected));
}

// Ends a polling loop on an interrupt, or when the server has stopped answering.
class Watchdog {
 public:
  // `progress` is any count that grows with the replies.
  Status Check(SteadyClock::time_point now, uint64_t progress) {
    if (progress != progress_) last_change_ = now;
    progress_ = progress;
    if (now - last_change_ > 1min) return Unavailable("no reply for a minute");
    return CheckInterrupt();
  }

 private:
  uint64_t progress_ = 0;
  SteadyClock::time_point last_change_ = SteadyClock::now();
};

}  // namespace terse::bench
