#include "terse/clicks/recorder.h"

#include <algorithm>
#include <cstring>
#include <thread>

#include "terse/base/units.h"
#include "terse/visitors/agent.h"
#include "terse/visitors/origin.h"

namespace terse::clicks {
namespace {

// Over a second of one core's redirects. Only what is used takes memory.
constexpr size_t kBufferBytes = 64 * kMiB;
constexpr size_t kMaxHostBytes = 255;

// Followed by the user agent and the host.
struct Header {
  links::LinkId link;
  Time time;
  IpAddress address;
  uint16_t agent_bytes;
  uint8_t host_bytes;
  bool automatic;
  bool forwarding_ignored;
};

std::string_view HostToCount(std::string_view referer) {
  if (referer.empty()) return {};
  const std::string_view host = visitors::ReferrerHost(referer);
  return host.empty() || host.size() > kMaxHostBytes ? "?" : host;
}

}  // namespace

Recorder::Buffer::Buffer() : bytes(kBufferBytes) {}

Recorder::Recorder() : open_(&buffers_.front()), spare_(&buffers_.back()) {}

void Recorder::Record(const Visit& visit) {
  const std::string_view agent = visit.user_agent.substr(0, visitors::kMaxAgentBytes);
  const std::string_view host = HostToCount(visit.referer);
  const Header header{visit.link,
                      visit.time,
                      visit.address,
                      static_cast<uint16_t>(agent.size()),
                      static_cast<uint8_t>(host.size()),
                      visit.automatic,
                      visit.forwarding_ignored};
  const size_t bytes = sizeof header + agent.size() + host.size();
  Buffer* buffer = open_.exchange(nullptr, std::memory_order_acquire);
  if (buffer->used + bytes <= kBufferBytes) {
    char* at = &buffer->bytes[std::exchange(buffer->used, buffer->used + bytes)];
    std::memcpy(at, &header, sizeof header);
    std::ranges::copy(host, std::ranges::copy(agent, at + sizeof header).out);
  } else {
    dropped_.fetch_add(1, std::memory_order_relaxed);
  }
  open_.store(buffer, std::memory_order_release);
}

void Recorder::Drain(absl::FunctionRef<void(const Visit&)> take) {
  Buffer* const full = spare_ == &buffers_.front() ? &buffers_.back() : &buffers_.front();
  for (Buffer* expected = full; !open_.compare_exchange_strong(expected, spare_); expected = full) {
    std::this_thread::yield();
  }
  for (const char* at = full->bytes.data(); at != full->bytes.data() + full->used;) {
    Header header;
    std::memcpy(&header, at, sizeof header);
    const std::string_view agent(at + sizeof header, header.agent_bytes);
    const std::string_view host(agent.end(), header.host_bytes);
    take({header.link, header.time, header.address, header.automatic, header.forwarding_ignored,
          agent, host});
    at = host.end();
  }
  full->used = 0;
  spare_ = full;
}

}  // namespace terse::clicks
