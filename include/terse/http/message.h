// Requests and responses, as handlers see them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace terse::http {

// The request headers that some handler reads. The parser passes over the rest.
enum class Header : uint8_t {
  kAuthorization,
  kContentEncoding,
  kExpect,
  kHost,
  kIdempotencyKey,
  kIfMatch,
  kCount,
};

// Its views are valid only during the call that it is passed to.
struct Request {
  std::string_view header(Header name) const { return headers[static_cast<size_t>(name)]; }

  std::string_view method;
  std::string_view path;   // Starts with "/"; still percent-encoded.
  std::string_view query;  // Without the "?".
  std::array<std::string_view, static_cast<size_t>(Header::kCount)> headers{};
  std::optional<uint64_t> body_bytes;  // As announced; absent if the body is chunked.
  std::string_view body;
  bool local = false;     // It came through the Unix socket.
  bool draining = false;  // The server is stopping, and this is the connection's last request.
};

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
};

std::string_view ReasonPhrase(int status);

}  // namespace terse::http
