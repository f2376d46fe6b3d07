#include "load/http_load.h"

#include <algorithm>
#include <deque>
#include <thread>

namespace terse::bench {
namespace {

constexpr size_t kScratchBytes = 64 * 1024;
constexpr Nanos kLongestSleep = 100ms;

// The connections of an open-loop run, and when the request on each busy one was due.
class Flights {
 public:
  explicit Flights(std::vector<Connection>& connections) {
    for (Connection& connection : connections) idle_.push_back(&connection);
  }

  bool any() const { return !busy_.empty(); }
  bool has_room() const { return !idle_.empty(); }

  Status Send(SteadyClock::time_point due) {
    busy_.push_back({idle_.front(), due});
    idle_.pop_front();
    return busy_.back().connection->Send(1);
  }

  Status Collect(std::span<char> scratch, std::vector<double>& latencies) {
    for (const auto& [connection, due] : busy_) {
      TERSE_TRY(connection->Poll(scratch).status());
      if (connection->busy()) continue;
      latencies.push_back(InMicros(SteadyClock::now() - due));
      idle_.push_back(connection);
    }
    std::erase_if(busy_, [](const Flight& flight) { return !flight.connection->busy(); });
    return OkStatus();
  }

 private:
  struct Flight {
    Connection* connection;
    SteadyClock::time_point due;
  };

  std::deque<Connection*> idle_;
  std::vector<Flight> busy_;
};

class SameRequest : public Traffic {
 public:
  SameRequest(std::string request, std::string& body) : request_(std::move(request)), body_(body) {}

  uint64_t AppendRequest(std::string& out) override {
    out += request_;
    return 0;
  }

  StatusOr<uint64_t> Check(uint64_t /*ticket*/, const Reply& reply) override {
    if (reply.status != 200) return WrongReply(reply, "200");
    body_ = reply.body;
    return 1;
  }

 private:
  std::string request_;
  std::string& body_;
};

}  // namespace

HttpLoad::HttpLoad(uint16_t port, std::unique_ptr<Traffic> traffic, Shape shape)
    : traffic_(std::move(traffic)), shape_(shape), scratch_(kScratchBytes) {
  for (size_t i = 0; i < shape.connections; ++i) {
    connections_.emplace_back(port, *traffic_, shape.one_use);
  }
}

StatusOr<uint64_t> HttpLoad::Run(Limit limit) {
  const auto end = SteadyClock::now() + limit.time;
  Tally tally{.unsent = limit.requests};
  Watchdog watchdog;
  while (true) {
    const uint64_t units_before = tally.units;
    TERSE_ASSIGN(const bool busy, Pass(tally));
    units_ += tally.units - units_before;
    if (!busy) return tally.units;
    const auto now = SteadyClock::now();
    if (now >= end) tally.unsent = 0;
    TERSE_TRY(watchdog.Check(now, tally.units));
    if (shape_.blocks) AwaitReply(now + kLongestSleep);
    if (tally.units == units_before) std::this_thread::sleep_for(shape_.pause);
  }
}

StatusOr<bool> HttpLoad::Pass(Tally& tally) {
  bool busy = false;
  for (Connection& connection : connections_) {
    if (connection.busy()) {
      TERSE_ASSIGN(const uint64_t units, connection.Poll(scratch_));
      tally.units += units;
    }
    if (!connection.busy() && tally.unsent > 0) {
      const uint64_t count = std::min<uint64_t>(shape_.depth, tally.unsent);
      TERSE_TRY(connection.Send(count));
      tally.unsent -= count;
    }
    busy = busy || connection.busy();
  }
  return busy;
}

void HttpLoad::AwaitReply(Instant deadline) const {
  std::vector<pollfd> sockets;
  for (const Connection& connection : connections_) {
    if (connection.busy()) sockets.push_back(connection.awaited());
  }
  AwaitSockets(sockets, deadline);
}

StatusOr<std::vector<double>> HttpLoad::RunAtRate(double rate, Nanos time) {
  // Touched beforehand, so that no page fault of the client's counts as latency.
  std::vector<double> latencies(static_cast<size_t>(rate * InSeconds(time) * 1.1));
  latencies.clear();
  Flights flights(connections_);
  Watchdog watchdog;
  auto due = SteadyClock::now();
  const auto end = due + time;
  while (due < end || flights.any()) {
    if (shape_.blocks) {
      AwaitReply(due < end && flights.has_room() ? due : SteadyClock::now() + kLongestSleep);
    }
    const auto now = SteadyClock::now();
    while (due <= now && due < end && flights.has_room()) {
      TERSE_TRY(flights.Send(due));
      due += FromSeconds(arrivals_.Exponential(1 / rate));
    }
    TERSE_TRY(flights.Collect(scratch_, latencies));
    TERSE_TRY(watchdog.Check(now, latencies.size()));
  }
  return latencies;
}

Fetcher::Fetcher(uint16_t port, std::string_view method, std::string_view path,
                 std::string_view headers)
    : path_(path),
      load_(port,
            std::make_unique<SameRequest>(
                StrFormat("%s %s HTTP/1.1\r\nHost: localhost\r\n%s\r\n", method, path, headers),
                body_),
            {.connections = 1, .blocks = true}) {}

StatusOr<std::string> Fetcher::Fetch() {
  TERSE_TRY(Within(path_, load_.Run({.requests = 1}).status()));
  return body_;
}

StatusOr<std::string> Fetch(uint16_t port, std::string_view path, std::string_view headers) {
  return Fetcher(port, "GET", path, headers).Fetch();
}

}  // namespace terse::bench
