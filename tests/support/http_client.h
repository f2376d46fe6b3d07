// An HTTP client on a raw socket, which shares no code with the server. It makes no assertions, so
// any thread may use one.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <boost/json/value.hpp>

#include "terse/base/files.h"
#include "terse/http/address.h"

namespace terse::testing {

using Headers = std::vector<std::pair<std::string, std::string>>;

struct HttpRequest {
  // As HTTP/1.1, with Host and Content-Length.
  std::string Bytes() const;

  std::string method;
  std::string target;
  std::string body = {};
  Headers headers = {};
};

struct Reply {
  // Empty if there is none.
  std::string header(std::string_view name) const;
  // Throws if the body is not JSON.
  boost::json::value json() const;
  // JsonAt, in the body.
  std::string at(std::string_view pointer) const;

  int status = 0;  // 0: the connection failed, or ended without a reply.
  Headers headers;
  std::string body;
};

// The value at a JSON pointer such as "/items/0/code": a string as it is, anything else as JSON,
// and "(absent)" if there is none.
std::string JsonAt(std::string_view json, std::string_view pointer);

// One connection. A call that has waited for a minute throws, which only ends a failing test.
class HttpClient {
 public:
  explicit HttpClient(const http::ListenAddress& address);

  bool connected() const { return socket_.valid(); }
  Reply Fetch(const HttpRequest& request);

  // Returns false if the server has gone.
  bool Send(std::string_view bytes);
  void FinishSending();
  // A reply to HEAD announces a body that does not follow.
  Reply Receive(bool to_head = false);
  // Waits for the end of the connection, and returns the bytes that came before it.
  std::string ReadToEnd();
  // Whether the connection is open with nothing to read. Does not wait.
  bool Quiet() const;

 private:
  bool ReadMore();

  Descriptor socket_;
  std::string input_;
};

}  // namespace terse::testing
