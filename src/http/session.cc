#include "http/session.h"

#include <algorithm>
#include <array>

#include <absl/time/time.h>

#include "http/request_parser.h"
#include "terse/base/units.h"
#include "terse/http/problem.h"

namespace terse::http {
namespace {

constexpr size_t kFullOutputBytes = 64 * kKiB;
// A body up to this size is read even if the request will be refused, to keep the connection.
constexpr size_t kUnscreenedBodyBytes = 64 * kKiB;

const std::string& StatusLine(int status) {
  static const auto lines = [] {
    std::array<std::string, 600> all;
    for (int code = 200; code < static_cast<int>(all.size()); ++code) {
      all.at(code) = StrFormat("HTTP/1.1 %d %s\r\n", code, ReasonPhrase(code));
    }
    return all;
  }();
  return lines.at(status);
}

}  // namespace

SessionContext::SessionContext(Handler& handler, size_t max_body_bytes, Time now)
    : handler(handler), max_body_bytes(max_body_bytes) {
  SetDate(now);
}

void SessionContext::SetDate(Time now) {
  date_line =
      absl::FormatTime("Date: %a, %d %b %Y %H:%M:%S GMT\r\n",
                       absl::FromUnixMillis(now.time_since_epoch().count()), absl::UTCTimeZone());
}

// A request whose body did not arrive with its head. It owns a copy of the head, since the input
// moves on.
struct Session::Upload {
  Upload(std::string_view received, size_t max_body_bytes)
      : head(received), parser(max_body_bytes) {
    parser.ParseHead(head);
  }

  const std::string head;
  RequestParser parser;
  std::string body;
};

Session::Session(SessionContext& context, bool local, const IpAddress& peer)
    : context_(context), local_(local), peer_(peer) {}

Session::~Session() = default;

bool Session::output_full() const { return output_.size() >= kFullOutputBytes; }

size_t Session::Consume(std::string_view input) {
  size_t used = 0;
  while (used < input.size() && state_ < State::kWaiting && !output_full()) {
    const size_t step = upload_ ? ReadBody(input.substr(used)) : ReadHead(input.substr(used));
    if (step == 0) break;
    used += step;
  }
  return used;
}

size_t Session::ReadHead(std::string_view input) {
  if (input.front() == '\r' || input.front() == '\n') return 1;  // Some clients end a body so.
  if (state_ == State::kHead && !HeadMayBeComplete(input)) return 0;
  RequestParser parser(context_.max_body_bytes);
  const size_t head_bytes = parser.ParseHead(input);
  head_only_ = parser.request().method == "HEAD";
  if (head_bytes == 0) {
    state_ = State::kHead;
    if (parser.refusal()) Refuse(parser.refusal()->status, parser.refusal()->detail);
    return 0;
  }
  head_bytes_searched_ = 0;
  keep_alive_ = parser.keep_alive();
  http10_ = parser.http10();
  const std::optional<uint64_t> body_bytes = parser.request().body_bytes;
  if (!body_bytes || *body_bytes > input.size() - head_bytes) {
    BeginUpload(input.substr(0, head_bytes));
    return head_bytes;
  }
  parser.request().body = input.substr(head_bytes, *body_bytes);
  Dispatch(parser.request());
  return head_bytes + *body_bytes;
}

// A head that trickles in is parsed again only once it has an empty line, which keeps the work
// linear.
bool Session::HeadMayBeComplete(std::string_view input) {
  const std::string_view fresh = input.substr(head_bytes_searched_);
  head_bytes_searched_ = input.size() - std::min<size_t>(input.size(), 2);
  return input.size() >= kMaxHeadBytes || fresh.find("\n\r\n") != std::string_view::npos ||
         fresh.find("\n\n") != std::string_view::npos;
}

void Session::BeginUpload(std::string_view head) {
  upload_ = std::make_unique<Upload>(head, context_.max_body_bytes);
  state_ = State::kBody;
  Request& request = upload_->parser.request();
  request.local = local_;
  const bool client_waits = !http10_ && !request.header(Header::kExpect).empty();
  if (client_waits || request.body_bytes.value_or(UINT64_MAX) > kUnscreenedBodyBytes) {
    if (const std::optional<Response> refusal = context_.handler.Screen(request)) {
      End(*refusal);
      return;
    }
  }
  if (client_waits) output_ += "HTTP/1.1 100 Continue\r\n\r\n";
}

size_t Session::ReadBody(std::string_view input) {
  RequestParser& parser = upload_->parser;
  const size_t used = parser.ParseBody(input, upload_->body);
  if (parser.refusal()) {
    Refuse(parser.refusal()->status, parser.refusal()->detail);
  } else if (parser.is_done()) {
    parser.request().body = upload_->body;
    Dispatch(parser.request());
    upload_.reset();
  } else if (!parser.request().body_bytes && upload_->body.size() > kUnscreenedBodyBytes) {
    // A chunked body announces no length, so it is screened again as it grows.
    parser.request().body = upload_->body;
    if (const auto refusal = context_.handler.Screen(parser.request())) End(*refusal);
  }
  return used;
}

void Session::Dispatch(Request& request) {
  request.local = local_;
  request.peer = peer_;
  request.draining = context_.draining;
  state_ = State::kIdle;
  Response& response = context_.response;
  response.status = 200;
  response.headers.clear();
  response.body.clear();
  response.more = nullptr;
  context_.handler.Handle(request, *this);
  if (state_ != State::kWaiting) Write(response);
}

Responder Session::Defer() {
  state_ = State::kWaiting;
  return MakeResponder();
}

void Session::Resume(const Response& response) {
  if (more_) {
    WritePart(response);
  } else {
    Write(response);
  }
}

void Session::Pull() { more_(Defer()); }

void Session::Refuse(int status, std::string_view detail) { End(Problem(status, detail)); }

void Session::End(const Response& response) {
  keep_alive_ = false;
  Write(response);
  state_ = State::kRefused;
  upload_.reset();
}

void Session::Write(const Response& response) {
  // HTTP/1.0 has no chunks, so there the end of the connection marks the end of a stream.
  keep_alive_ = keep_alive_ && !context_.draining && !(response.more && http10_);
  state_ = keep_alive_ ? State::kIdle : State::kClosing;
  output_ += StatusLine(response.status);
  output_ += context_.date_line;
  output_ += response.headers;
  if (!keep_alive_) output_ += "Connection: close\r\n";
  if (keep_alive_ && http10_) output_ += "Connection: keep-alive\r\n";
  if (response.status == 204) {
    output_ += "\r\n";
  } else if (response.more) {
    output_ += http10_ ? "\r\n" : "Transfer-Encoding: chunked\r\n\r\n";
    if (!head_only_) WritePart(response);
  } else if (response.body.empty()) {
    output_ += "Content-Length: 0\r\n\r\n";
  } else {
    output_.append("Content-Length: ").append(std::to_string(response.body.size()));
    output_ += "\r\n\r\n";
    if (!head_only_) output_ += response.body;
  }
}

void Session::WritePart(const Response& part) {
  more_ = part.more;
  if (part.status != 200) {
    state_ = State::kClosing;
    return;
  }
  if (http10_) {
    output_ += part.body;
  } else if (!part.body.empty()) {
    output_.append(StrFormat("%x\r\n", part.body.size())).append(part.body) += "\r\n";
  }
  if (!more_ && !http10_) output_ += "0\r\n\r\n";
  const State after = keep_alive_ ? State::kIdle : State::kClosing;
  state_ = more_ ? State::kStreaming : after;
}

}  // namespace terse::http
