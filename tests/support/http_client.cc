#include "support/http_client.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <memory>
#include <stdexcept>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "terse/base/text.h"

namespace terse::testing {
namespace {

namespace json = boost::json;

Descriptor Connect(const http::ListenAddress& address) {
  addrinfo hints{};
  hints.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV;
  addrinfo* found = nullptr;
  if (getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, &found) !=
      0) {
    return {};
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
  Descriptor connection(socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const int on = 1;
  const timeval patience{.tv_sec = 60, .tv_usec = 0};
  setsockopt(connection.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  setsockopt(connection.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  setsockopt(connection.get(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  if (connect(connection.get(), found->ai_addr, found->ai_addrlen) != 0) return {};
  return connection;
}

Reply ParseHead(std::string_view head) {
  if (!head.starts_with("HTTP/1.1 ")) throw std::runtime_error("not a reply: " + Quote(head));
  Reply reply;
  reply.status = static_cast<int>(ParseUnsigned(head.substr(9, 3)).value());
  for (const std::string_view line : Split(head.substr(head.find('\n') + 1), '\n')) {
    const size_t colon = line.find(':');
    if (colon == std::string_view::npos) continue;
    reply.headers.emplace_back(line.substr(0, colon), Trim(line.substr(colon + 1)));
  }
  return reply;
}

}  // namespace

std::string HttpRequest::Bytes() const {
  std::string bytes = StrFormat("%s %s HTTP/1.1\r\nHost: s.example\r\n", method, target);
  for (const auto& [name, value] : headers) bytes += StrFormat("%s: %s\r\n", name, value);
  if (!body.empty()) bytes += StrFormat("Content-Length: %d\r\n", body.size());
  return bytes + "\r\n" + body;
}

std::string Reply::header(std::string_view name) const {
  for (const auto& [key, value] : headers) {
    if (EqualsIgnoringCase(key, name)) return value;
  }
  return "";
}

json::value Reply::json() const { return json::parse(body); }

std::string Reply::at(std::string_view pointer) const { return JsonAt(body, pointer); }

std::string JsonAt(std::string_view json, std::string_view pointer) {
  json::error_code error;
  const json::value root = json::parse(json, error);
  const json::value* found = error ? nullptr : root.find_pointer(pointer, error);
  if (found == nullptr) return "(absent)";
  return found->is_string() ? std::string(found->get_string()) : json::serialize(*found);
}

HttpClient::HttpClient(const http::ListenAddress& address) : socket_(Connect(address)) {}

Reply HttpClient::Fetch(const HttpRequest& request) {
  Send(request.Bytes());
  return Receive(request.method == "HEAD");
}

bool HttpClient::Send(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno == EAGAIN) throw std::runtime_error("the server does not read");
    if (sent < 0) return false;
    bytes.remove_prefix(sent);
  }
  return true;
}

void HttpClient::FinishSending() { shutdown(socket_.get(), SHUT_WR); }

Reply HttpClient::Receive(bool to_head) {
  while (input_.find("\r\n\r\n") == std::string::npos) {
    if (!ReadMore()) return {};
  }
  const size_t head_bytes = input_.find("\r\n\r\n") + 4;
  Reply reply = ParseHead(std::string_view(input_).substr(0, head_bytes));
  const size_t body_bytes = to_head ? 0 : ParseUnsigned(reply.header("Content-Length")).value_or(0);
  while (input_.size() < head_bytes + body_bytes) {
    if (!ReadMore()) return {};
  }
  reply.body = input_.substr(head_bytes, body_bytes);
  input_.erase(0, head_bytes + body_bytes);
  return reply;
}

std::string HttpClient::ReadToEnd() {
  while (ReadMore()) {
  }
  return std::exchange(input_, {});
}

bool HttpClient::Quiet() const {
  pollfd watched{.fd = socket_.get(), .events = POLLIN, .revents = 0};
  return connected() && input_.empty() && poll(&watched, 1, 0) == 0;
}

bool HttpClient::ReadMore() {
  std::array<char, 65536> chunk;
  const ssize_t count = recv(socket_.get(), chunk.data(), chunk.size(), 0);
  if (count < 0 && errno == EAGAIN) throw std::runtime_error("the server does not answer");
  if (count > 0) input_.append(chunk.data(), count);
  return count > 0;
}

}  // namespace terse::testing
