#include "http/connection.h"

#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include <boost/asio/post.hpp>

namespace terse::http {
namespace {

using namespace std::chrono_literals;

constexpr size_t kSmallBufferBytes = 2 * kKiB;
constexpr size_t kLargeBufferBytes = 64 * kKiB;  // Twice what a Session may leave unused.
constexpr size_t kProgressBytes = 16 * kKiB;
constexpr int kReadsPerTurn = 4;
constexpr Duration kLinger = 2s;
// When draining, a client that is between requests may already have sent its next one.
constexpr Duration kDrainingIdleTimeout = 200ms;

// The C library's recv and send are cancellation points, at two atomic operations a call.
ssize_t Transfer(long call, const Descriptor& socket, char* bytes, size_t size, int flags) {
  return syscall(call, socket.get(), bytes, size, flags, nullptr, nullptr);
}

}  // namespace

Connection::Connection(LoopContext& loop, Descriptor accepted, bool local, const IpAddress& peer)
    : Session(loop.sessions, local, peer),
      loop_(loop),
      socket_(std::move(accepted)),
      input_(kSmallBufferBytes) {}

// The socket is watched only if it outlives its first turn, which a one-request connection rarely
// does.
void Connection::Start() {
  self_ = shared_from_this();
  Pump();
  if (socket_.valid() && !loop_.poller.Watch(socket_.get(), *this)) Close();
}

void Connection::OnReady(uint32_t events) {
  if ((events & (EPOLLRDHUP | EPOLLHUP | EPOLLERR)) != 0) hung_up_ = true;
  if ((events & EPOLLIN) != 0 || hung_up_) readable_ = true;
  Pump();
}

// Does all that can be done without waiting.
void Connection::Pump() {
  for (int reads = 0; socket_.valid();) {
    const size_t used = Consume({input_.data(), input_bytes_});
    input_bytes_ -= used;
    if (input_bytes_ > 0) std::memmove(input_.data(), input_.data() + used, input_bytes_);
    if (used > 0 && state() != State::kBody) progressed_ = true;
    const bool has_more_output = output_full();
    if (!Send()) return;
    if (has_more_output) continue;
    if (!WantsInput() || !readable_) return;
    if (++reads > kReadsPerTurn) {  // Lets the other connections have a turn.
      boost::asio::post(loop_.io, [self = self_] { self->Pump(); });
      return;
    }
    if (!Receive()) return;
  }
}

// Returns whether everything is sent.
bool Connection::Send() {
  std::string& pending = output();
  // MSG_MORE lets the last bytes share a packet with the FIN.
  const int flags = MSG_NOSIGNAL | (ended() ? MSG_MORE : 0);
  while (sent_bytes_ < pending.size()) {
    const ssize_t sent =
        Transfer(SYS_sendto, socket_, &pending[sent_bytes_], pending.size() - sent_bytes_, flags);
    blocked_ = sent < 0;
    if (blocked_) {
      if (errno != EAGAIN) Close();
      return false;
    }
    sent_bytes_ += sent;
    Progressed(sent);
  }
  sent_bytes_ = 0;
  pending.clear();
  if (pending.capacity() > kLargeBufferBytes) pending.shrink_to_fit();
  return true;
}

// With all output sent, takes the session's next step, and returns whether that is to read.
bool Connection::WantsInput() {
  if (state() == State::kStreaming) Pull();
  if (!ended()) return state() < State::kWaiting;
  // Closing with unread input would reset the connection, and the client might lose the response.
  if (!lingering_ && (state() == State::kRefused || input_bytes_ > 0)) {
    shutdown(socket_.get(), SHUT_WR);
    lingering_ = progressed_ = true;
  }
  input_bytes_ = 0;
  if (!lingering_) Close();
  return lingering_;
}

// Returns whether anything arrived.
bool Connection::Receive() {
  const size_t room = input_.size() - input_bytes_;
  const ssize_t bytes = Transfer(SYS_recvfrom, socket_, &input_[input_bytes_], room, 0);
  const bool filled = std::cmp_equal(bytes, room);
  readable_ = filled || (bytes > 0 && hung_up_);  // A short read has emptied the socket.
  if (bytes <= 0) {
    if (bytes == 0 || errno != EAGAIN) Close();
    return false;
  }
  if (state() == State::kIdle) progressed_ = true;
  if (state() == State::kBody) Progressed(bytes);
  input_bytes_ += bytes;
  if (filled) input_.resize(std::min(2 * input_.size(), kLargeBufferBytes));
  return true;
}

Responder Connection::MakeResponder() {
  return [self = self_](Response response) mutable {
    boost::asio::io_context& io = self->loop_.io;
    boost::asio::post(io, [self = std::move(self), response = std::move(response)] {
      if (!self->socket_.valid()) return;
      self->Resume(response);
      self->progressed_ = true;
      self->Pump();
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
    Send();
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

// It goes in a handler of its own, so that no caller is left holding a destroyed connection.
void Connection::Close() {
  if (!socket_.valid()) return;
  socket_ = Descriptor();
  unlink();
  boost::asio::post(loop_.io, [self = std::move(self_)] {});
}

}  // namespace terse::http
