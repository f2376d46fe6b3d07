#include "terse/http/client.h"

#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

#include "terse/base/units.h"
#include "terse/http/address.h"

namespace terse::http {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast::http;
using Error = boost::system::error_code;
using Socket = asio::ip::tcp::socket;

constexpr size_t kMaxResponseBytes = 256 * kMiB;

// Runs asynchronous steps one at a time, which is how Asio gives a blocking call a deadline.
class Steps {
 public:
  explicit Steps(Duration timeout) : timeout_(timeout) {}

  asio::io_context& io() { return io_; }

  // The completion handler for the step that Await then waits for.
  auto Done() {
    return [this](const Error& error, auto&&... /*results*/) { outcome_ = error; };
  }

  Status Await(std::string_view action) {
    outcome_ = asio::error::timed_out;
    io_.restart();
    io_.run_for(timeout_);
    if (!outcome_) return OkStatus();
    return Unavailable(StrFormat("cannot %s: %s", action, outcome_.message()));
  }

 private:
  const Duration timeout_;
  asio::io_context io_;
  Error outcome_;
};

template <typename Stream>
StatusOr<ClientResponse> Converse(Steps& steps, Stream& stream, const std::string& host,
                                  const ClientRequest& request) {
  beast::request<beast::string_body> message;
  message.method_string(request.method);
  message.target(request.target);
  message.set(beast::field::host, host);
  message.keep_alive(false);
  for (const auto& [name, value] : request.headers) message.set(name, value);
  message.body() = request.body;
  message.prepare_payload();
  beast::async_write(stream, message, steps.Done());
  TERSE_TRY(steps.Await("send the request"));

  boost::beast::flat_buffer buffer;
  buffer.reserve(64 * kKiB);
  beast::response_parser<beast::string_body> parser;
  parser.body_limit(request.on_body ? UINT64_MAX : kMaxResponseBytes);
  while (!parser.is_done()) {
    beast::async_read_some(stream, buffer, parser, steps.Done());
    TERSE_TRY(steps.Await("read the response"));
    if (request.on_body && parser.get().result() == beast::status::ok) {
      request.on_body(parser.get().body());
      parser.get().body().clear();
    }
  }
  return ClientResponse{static_cast<int>(parser.get().result_int()),
                        std::move(parser.get().body())};
}

StatusOr<ClientResponse> ConverseOverTls(Steps& steps, Socket& socket, const std::string& name,
                                         const std::string& host, const ClientRequest& request) {
  asio::ssl::context context(asio::ssl::context::tls_client);
  context.set_default_verify_paths();
  context.set_verify_mode(asio::ssl::verify_peer);
  asio::ssl::stream<Socket&> stream(socket, context);
  SSL_set1_host(stream.native_handle(), name.c_str());
  SSL_set_tlsext_host_name(stream.native_handle(), name.c_str());
  stream.async_handshake(asio::ssl::stream_base::client, steps.Done());
  TERSE_TRY(steps.Await("set up TLS with " + host));
  return Converse(steps, stream, host, request);
}

}  // namespace

StatusOr<ClientResponse> Fetch(const Origin& origin, const ClientRequest& request) {
  Steps steps(request.timeout);
  Error error;
  const auto endpoints =
      asio::ip::tcp::resolver(steps.io()).resolve(origin.host, std::to_string(origin.port), error);
  if (error) return Unavailable(StrFormat("cannot find %s: %s", origin.host, error.message()));
  const std::string host = ListenAddress{origin.host, origin.port}.ToString();
  Socket socket(steps.io());
  asio::async_connect(socket, endpoints, steps.Done());
  TERSE_TRY(steps.Await("connect to " + host));
  if (origin.tls) return ConverseOverTls(steps, socket, origin.host, host, request);
  return Converse(steps, socket, host, request);
}

StatusOr<ClientResponse> Fetch(Descriptor connection, const ClientRequest& request) {
  Steps steps(request.timeout);
  // Reading and writing are the same for every stream socket, so one socket type serves both.
  Socket socket(steps.io(), asio::ip::tcp::v4(), connection.Release());
  return Converse(steps, socket, "localhost", request);
}

}  // namespace terse::http
