// Requests and responses, as handlers see them.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <absl/functional/any_invocable.h>

#include "terse/base/ip_address.h"

namespace terse::http {

// The request headers that some handler reads. The parser passes over the rest.
enum class Header : uint8_t {
  kAuthorization,
  kContentEncoding,
  kExpect,
  kHost,
  kIdempotencyKey,
  kIfMatch,
  // Of these, the first counts if there are several.
  kPurpose,  // Sec-Purpose, or any of its older spellings.
  kReferer,
  kUserAgent,
  kCount,
};

// Its views are valid only during the call that it is passed to.
struct Request {
  std::string_view header(Header name) const { return headers[static_cast<size_t>(name)]; }

  std::string_view method;
  std::string_view path;   // Starts with "/"; still percent-encoded.
  std::string_view query;  // Without the "?".
  std::array<std::string_view, static_cast<size_t>(Header::kCount)> headers{};
  // The last lines of X-Forwarded-For, in order. Those that are missing are empty, and come first.
  std::array<std::string_view, 4> forwarded_for{};
  std::optional<uint64_t> body_bytes;  // As announced; absent if the body is chunked.
  std::string_view body;
  IpAddress peer;
  bool local = false;     // It came through the Unix socket.
  bool draining = false;  // The server is stopping, and this is the connection's last request.
};

struct Response;

// Sends the response to a deferred request. Call it once, from any thread.
using Responder = absl::AnyInvocable<void(Response)>;

struct Response {
  // `name` and `value` must hold no line break.
  void AddHeader(std::string_view name, std::string_view value) {
    headers.append(name).append(": ").append(value).append("\r\n");
  }
  void SetBody(std::string_view content_type, std::string content) {
    AddHeader("Content-Type", content_type);
    AddHeader("X-Content-Type-Options", "nosniff");
    body = std::move(content);
  }

  int status = 200;
  std::string headers;  // Whole lines. The server adds Date, Content-Length and Connection.
  std::string body;
  // If set, the body goes on. This is called once the client has taken what came before, and
  // answers with the next part: a Response with only `body` and `more`. An error there cuts the
  // connection, so that the client cannot take a part for the whole.
  std::function<void(Responder)> more = nullptr;
};

std::string_view ReasonPhrase(int status);

}  // namespace terse::http
