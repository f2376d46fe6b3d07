#include "http/connection.h"

#include <sys/socket.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include <boost/asio/post.hpp>

namespace terse::http {
namespace {

using namespace std::chrono_literals;
using Error = boost::system::error_code;

constexpr size_t kSmallBufferBytes = 2 * kKiB;
constexpr size_t kLargeBufferBytes = 64 * kKiB;  // Twice what a Session may leave unused.
constexpr size_t kProgressBytes = 16 * kKiB;
constexpr Duration kLinger = 2s;
// When draining, a client that is between requests may already have sent its next one.
constexpr Duration kDrainingIdleTimeout = 200ms;

}  // namespace

Connection::Connection(LoopContext& loop, Descriptor accepted, bool local, const IpAddress& peer)
    : Session(loop.sessions, local, peer),
      loop_(loop),
      accepted_(std::move(accepted)),
      socket_(loop.io),
      input_(kSmallBufferBytes) {}

void Connection::Start() {
  const ssize_t bytes = recv(fd(), input_.data(), input_.size(), 0);
  if (bytes > 0) {
    Received(bytes);
  } else if (bytes < 0 && errno == EAGAIN) {
    Read();
  }
}

Socket& Connection::Registered() {
  if (accepted_.valid()) {
    Error failed;  // The operation that follows then fails too.
    if (!socket_.assign({AF_UNSPEC, 0}, accepted_.get(), failed)) accepted_.Release();
  }
  return socket_;
}

void Connection::Read() {
  Registered().async_read_some(
      boost::asio::buffer(input_.data() + input_bytes_, input_.size() - input_bytes_),
      [self = shared_from_this()](const Error& error, size_t bytes) {
        if (!error) self->Received(bytes);
      });
}

void Connection::Received(size_t bytes) {
  if (state() == State::kIdle) progressed_ = true;
  if (state() == State::kBody) Progressed(bytes);
  input_bytes_ += bytes;
  if (input_bytes_ == input_.size()) input_.resize(std::min(2 * input_.size(), kLargeBufferBytes));
  Pump();
}

void Connection::Pump() {
  for (bool more = true; more;) {
    const size_t used = Consume({input_.data(), input_bytes_});
    input_bytes_ -= used;
    if (input_bytes_ > 0) std::memmove(input_.data(), input_.data() + used, input_bytes_);
    if (used > 0 && state() != State::kBody) progressed_ = true;
    more = output_full();
    if (!Send()) return;
  }
  if (state() < State::kWaiting) {
    Read();
  } else if (state() == State::kStreaming) {
    Pull();
  } else if (state() == State::kRefused || (ended() && input_bytes_ > 0)) {
    shutdown(fd(), SHUT_WR);
    progressed_ = true;
    Linger();
  }
}

// Returns whether everything is sent. If not, it has either failed or will call Pump.
bool Connection::Send() {
  std::string& pending = output();
  // MSG_MORE lets the last bytes share a packet with the FIN.
  const int flags = MSG_NOSIGNAL | MSG_DONTWAIT | (ended() ? MSG_MORE : 0);
  while (sent_bytes_ < pending.size()) {
    const ssize_t sent = send(fd(), &pending[sent_bytes_], pending.size() - sent_bytes_, flags);
    if (sent >= 0) {
      sent_bytes_ += sent;
      Progressed(sent);
      continue;
    }
    if (errno != EAGAIN) {
      Close();
      return false;
    }
    blocked_ = true;
    Registered().async_wait(Socket::wait_write, [self = shared_from_this()](const Error& error) {
      self->blocked_ = false;
      if (!error) self->Pump();
    });
    return false;
  }
  sent_bytes_ = 0;
  pending.clear();
  if (pending.capacity() > kLargeBufferBytes) pending.shrink_to_fit();
  return true;
}

// Closing with unread input would reset the connection, and the client might lose the response.
void Connection::Linger() {
  Registered().async_read_some(boost::asio::buffer(input_),
                               [self = shared_from_this()](const Error& error, size_t /*bytes*/) {
                                 if (!error) self->Linger();
                               });
}

Responder Connection::MakeResponder() {
  return [self = shared_from_this()](Response response) mutable {
    boost::asio::io_context& io = self->loop_.io;
    boost::asio::post(io, [self = std::move(self), response = std::move(response)] {
      if (self->state() != State::kWaiting || self->fd() < 0) return;
      self->Resume(response);
      self->progressed_ = true;
      if (!self->blocked_) self->Pump();
    });
  };
}

void Connection::Progressed(size_t bytes) {
  bytes_toward_progress_ += bytes;
  if (bytes_toward_progress_ < kProgressBytes) return;
  bytes_toward_progress_ = 0;
  progressed_ = true;
}

void Connection::CheckDeadline(Duration now) {
  if (std::exchange(progressed_, false)) last_progress_ = now;
  if (now - last_progress_ < Patience()) return;
  if (!blocked_ && (state() == State::kHead || state() == State::kBody)) {
    Refuse(408, "the request did not arrive in time");
    send(fd(), output().data(), output().size(), MSG_NOSIGNAL | MSG_DONTWAIT);
  }
  Close();
}

Duration Connection::Patience() const {
  if (blocked_) return loop_.limits.request_timeout;
  switch (state()) {
    case State::kIdle:
      return loop_.sessions.draining ? kDrainingIdleTimeout : loop_.limits.idle_timeout;
    case State::kHead:
    case State::kBody:
      return loop_.limits.request_timeout;
    case State::kWaiting:
    case State::kStreaming:
      return Duration::max();  // The queue that it waits in is bounded.
    case State::kClosing:
    case State::kRefused:
      break;
  }
  return kLinger;
}

void Connection::Close() {
  Error ignored;
  socket_.close(ignored);  // NOLINT(bugprone-unused-return-value)
  accepted_ = Descriptor();
  unlink();
}

}  // namespace terse::http
