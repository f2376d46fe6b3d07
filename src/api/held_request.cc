#include "api/held_request.h"

#include <array>

#include "terse/base/bytes.h"

namespace terse::api {
namespace {

using http::Header;

// They pass between releases in this order, so a new one goes at the end.
constexpr std::array kHeaders = {Header::kAuthorization, Header::kContentEncoding,
                                 Header::kIdempotencyKey, Header::kIfMatch};

}  // namespace

std::string Hold(const http::Request& request) {
  std::string held = Varint(request.local ? 1 : 0);
  for (const std::string_view part : {request.method, request.path, request.query, request.body}) {
    AppendSized(held, part);
  }
  for (const Header header : kHeaders) AppendSized(held, request.header(header));
  return held;
}

std::optional<http::Request> Release(std::string_view held) {
  ByteReader in(held);
  http::Request request;
  request.local = in.Varint() != 0;
  for (std::string_view* part : {&request.method, &request.path, &request.query, &request.body}) {
    *part = in.Sized();
  }
  for (const Header header : kHeaders) {
    if (!in.empty()) request.headers.at(static_cast<size_t>(header)) = in.Sized();
  }
  return in.ok() ? std::optional(request) : std::nullopt;
}

std::string EncodeResponse(const http::Response& response) {
  std::string bytes = Varint(response.status);
  AppendSized(bytes, response.headers);
  AppendSized(bytes, response.body);
  return bytes;
}

std::optional<http::Response> DecodeResponse(std::string_view bytes) {
  ByteReader in(bytes);
  const uint64_t status = in.Varint();
  http::Response response{static_cast<int>(status), std::string(in.Sized()),
                          std::string(in.Sized())};
  if (!in.ok() || status < 200 || status > 599) return std::nullopt;
  return response;
}

}  // namespace terse::api
