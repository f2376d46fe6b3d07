// The HTTP load generator.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "load/connection.h"
#include "load/load.h"
#include "load/random.h"

namespace terse::bench {

struct Shape {
  size_t connections = kConnections;
  size_t depth = 1;      // Requests pipelined at once.
  bool one_use = false;  // A connection per request.
  Nanos pause{};         // Sleep after a pass that finds no reply; zero spins.
  bool blocks = false;   // Sleep until a reply comes instead, for a core that others need.
};

// Unless it `blocks`, tries its sockets in turn instead of waiting in epoll. That costs less than
// any server does, and no server pays for waking its client.
class HttpLoad : public Load {
 public:
  HttpLoad(uint16_t port, std::unique_ptr<Traffic> traffic, Shape shape = {});

  StatusOr<uint64_t> Run(Limit limit) override;
  // The sum of what Run has given.
  uint64_t units() const { return units_; }

  // Open loop: requests fall due at random, `rate` a second, whether or not the server keeps up.
  // Gives the microseconds from when each was due until its reply.
  StatusOr<std::vector<double>> RunAtRate(double rate, Nanos time);

 private:
  // What a run has yet to send, and what it has got.
  struct Tally {
    uint64_t unsent = 0;
    uint64_t units = 0;
  };
  // Gives each connection one turn. False if none is busy afterwards.
  StatusOr<bool> Pass(Tally& tally);
  void AwaitReply(Instant deadline) const;

  std::unique_ptr<Traffic> traffic_;
  Shape shape_;
  std::vector<Connection> connections_;
  std::vector<char> scratch_;
  uint64_t units_ = 0;
  Random arrivals_{30};
};

// Repeats one request without a body, on one connection. `headers` are whole lines.
class Fetcher {
 public:
  Fetcher(uint16_t port, std::string_view method, std::string_view path, std::string_view headers);
  Fetcher(const Fetcher&) = delete;
  Fetcher& operator=(const Fetcher&) = delete;

  // The body of a 200 reply.
  StatusOr<std::string> Fetch();

 private:
  std::string path_;
  std::string body_;
  HttpLoad load_;
};

// The same for a single GET.
StatusOr<std::string> Fetch(uint16_t port, std::string_view path, std::string_view headers = {});

}  // namespace terse::bench
