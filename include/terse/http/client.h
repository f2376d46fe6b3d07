// A blocking HTTP client, for the command line.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "terse/base/clock.h"
#include "terse/base/files.h"
#include "terse/base/status.h"

namespace terse::http {

struct ClientRequest {
  std::string method;
  std::string target;
  std::vector<std::pair<std::string, std::string>> headers;
  std::string body;
  // For each step: connecting, sending, and waiting for the response.
  Duration timeout = std::chrono::seconds(60);
  // If set, it gets a 200 response's body piece by piece, in place of ClientResponse::body.
  std::function<void(std::string_view piece)> on_body = nullptr;
};

struct ClientResponse {
  int status = 0;
  std::string body;
};

struct Origin {
  bool tls = false;  // The certificate is checked against the system's authorities.
  std::string host;  // A name, or an IP address without brackets.
  uint16_t port = 0;
};

StatusOr<ClientResponse> Fetch(const Origin& origin, const ClientRequest& request);
// Over a connected Unix socket.
StatusOr<ClientResponse> Fetch(Descriptor connection, const ClientRequest& request);

}  // namespace terse::http
