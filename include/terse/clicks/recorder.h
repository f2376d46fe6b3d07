// The part of click analytics that a redirect pays for: copying a few bytes.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <absl/functional/function_ref.h>

#include "terse/base/clock.h"
#include "terse/base/ip_address.h"
#include "terse/base/zero_pages.h"
#include "terse/links/link.h"

namespace terse::clicks {

// It stays in memory, and only until the collector has classified it.
struct Visit {
  links::LinkId link = 0;
  Time time;
  IpAddress address;
  bool automatic = false;           // A HEAD request or a prefetch, whoever sent it.
  bool forwarding_ignored = false;  // It had X-Forwarded-For, but not from a trusted proxy.
  std::string_view user_agent;
  std::string_view referer;
};

// Two buffers that change places. One thread at a time records, and never waits or allocates;
// another drains.
class alignas(64) Recorder {
 public:
  Recorder();

  // Drops the visit, and counts that, if the buffer is full.
  void Record(const Visit& visit);

  // In each visit, `referer` is already cut down to its host, or is "?" if it had none.
  void Drain(absl::FunctionRef<void(const Visit&)> take);
  uint64_t dropped() const { return dropped_.load(std::memory_order_relaxed); }

 private:
  struct Buffer {
    Buffer();
    ZeroPages<char> bytes;
    size_t used = 0;
  };

  std::array<Buffer, 2> buffers_;
  std::atomic<Buffer*> open_;  // Null while a visit is being written.
  std::atomic<uint64_t> dropped_ = 0;
  Buffer* spare_;
};

}  // namespace terse::clicks
