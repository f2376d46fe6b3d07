// What the server calls for each request.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "terse/http/message.h"

namespace terse::http {

class Exchange {
 public:
  // Sent when the handler returns. Its buffers are reused, so filling it allocates nothing.
  virtual Response& response() = 0;
  // Answers later instead. The connection's next request waits for that.
  virtual Responder Defer() = 0;

 protected:
  ~Exchange() = default;
};

// Belongs to one event loop, and must not block it.
class Handler {
 public:
  virtual ~Handler() = default;
  virtual void Handle(const Request& request, Exchange& exchange) = 0;
  // Called before a large or announced body is read. A response refuses it unread. For a large
  // chunked body it is called again and again, with what has arrived.
  virtual std::optional<Response> Screen(const Request& head) = 0;
};

// Called once for each loop.
using HandlerFactory = std::function<std::unique_ptr<Handler>()>;

}  // namespace terse::http
