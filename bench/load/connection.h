// One HTTP client connection.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "host/sockets.h"
#include "load/load.h"

namespace terse::bench {

// Never blocks: the owner calls Poll for as long as it is busy.
class Connection {
 public:
  // With `one_use`, the server must close after each reply, and the next request connects anew.
  // `traffic` must outlive this.
  Connection(uint16_t port, Traffic& traffic, bool one_use)
      : port_(port), traffic_(&traffic), one_use_(one_use) {}

  bool busy() const { return !tickets_.empty() || (one_use_ && socket_.valid()); }
  // What a busy connection waits for.
  pollfd awaited() const { return (unsent_.empty() ? Readable : Writable)(socket_.get()); }

  // Sends `count` requests at once. Only when not busy.
  Status Send(size_t count);
  // Checks the replies that have arrived, and gives the units of work that they confirm.
  StatusOr<uint64_t> Poll(std::span<char> scratch);

 private:
  Status Flush();
  StatusOr<uint64_t> CheckReplies();

  uint16_t port_;
  Traffic* traffic_;
  bool one_use_;
  Descriptor socket_;
  std::string unsent_;
  std::string received_;
  std::vector<uint64_t> tickets_;  // Of the unanswered requests, the oldest last.
};

}  // namespace terse::bench
