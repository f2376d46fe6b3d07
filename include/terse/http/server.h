// The HTTP server: an event loop for each listening socket, each on its own thread.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "terse/base/clock.h"
#include "terse/base/files.h"
#include "terse/base/units.h"
#include "terse/http/handler.h"

namespace terse::http {

struct Limits {
  // For a connection between requests.
  Duration idle_timeout = std::chrono::seconds(75);
  // For a whole head to arrive, and for each 16 KiB of a body or a response to move.
  Duration request_timeout = std::chrono::seconds(10);
  size_t max_body_bytes = 16 * kMiB;
};

class Loop;

class Server {
 public:
  // Starts serving. `local` is a Unix socket, or invalid for none.
  Server(std::vector<Descriptor> listeners, Descriptor local, const HandlerFactory& make_handler,
         const Limits& limits, const Clock& clock);
  // Every Responder must be gone by now.
  ~Server();

  // Stops accepting, answers the requests that have begun, and returns once every connection has
  // closed or `patience` has run out. No handler is called afterwards.
  void Drain(Duration patience);

 private:
  std::vector<std::unique_ptr<Loop>> loops_;
};

}  // namespace terse::http
