#include <liburing.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <span>

#include "host/sockets.h"
#include "servers/floor.h"

namespace terse::bench {
namespace {

constexpr unsigned kBatch = 1024;
using ReadBuffer = std::array<char, 4096>;

// One accept, or one read and one write, for each event.
class EpollLoop {
 public:
  EpollLoop(int listener, std::string_view reply) : listener_(listener), reply_(reply) {}

  Status Run() {
    if (!Watch(listener_, EPOLLIN)) return SystemError("setting up epoll");
    std::array<epoll_event, kBatch> events = {};
    while (true) {
      const int count = epoll_wait(epoll_.get(), events.data(), kBatch, -1);
      if (count < 0 && errno != EINTR) return SystemError("waiting in epoll");
      for (int i = 0; i < count; ++i) Handle(events[i].data.fd);
    }
  }

 private:
  bool Watch(int socket, uint32_t events) {
    epoll_event event{.events = events, .data = {.fd = socket}};
    return epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, socket, &event) == 0;
  }

  void Handle(int socket) {
    if (socket == listener_) {
      Watch(accept4(listener_, nullptr, nullptr, SOCK_NONBLOCK), EPOLLIN | EPOLLET);
      return;
    }
    const ssize_t size = recv(socket, buffer_.data(), buffer_.size(), 0);
    if (size > 0) {
      send(socket, reply_.data(), reply_.size(), MSG_NOSIGNAL);
    } else if (size == 0 || errno != EAGAIN) {
      close(socket);
    }
  }

  int listener_;
  std::string_view reply_;
  Descriptor epoll_{epoll_create1(0)};
  ReadBuffer buffer_ = {};
};

int OpenRing(io_uring& ring) {
  return io_uring_queue_init(kBatch, &ring,
                             IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN);
}

// liburing returns errno negated.
Status CheckUring(int result) {
  if (result >= 0 || result == -EINTR) return OkStatus();
  errno = -result;
  return SystemError("io_uring");
}

// Multishot accepts and reads, and writes that report only failure: one system call per batch.
// It lives until the process ends.
class UringLoop {
 public:
  UringLoop(int listener, std::string_view reply) : listener_(listener), reply_(reply) {}

  Status Run() {
    TERSE_TRY(CheckUring(OpenRing(ring_)));
    TERSE_TRY(RegisterBuffers());
    Accept();
    // Each completion queues at most two requests, so the ring cannot fill.
    std::array<io_uring_cqe*, kBatch / 2> completions = {};
    while (true) {
      TERSE_TRY(CheckUring(io_uring_submit_and_wait(&ring_, 1)));
      const unsigned count = io_uring_peek_batch_cqe(&ring_, completions.data(), kBatch / 2);
      for (const io_uring_cqe* done : std::span(completions).first(count)) Handle(*done);
      io_uring_cq_advance(&ring_, count);
    }
  }

 private:
  static constexpr int kNoSocket = 0;  // Marks a write; reads and accepts carry their socket.

  Status RegisterBuffers() {
    io_uring_buf_reg registration = {};
    registration.ring_addr = reinterpret_cast<uintptr_t>(offers_.data());
    registration.ring_entries = kBatch;
    TERSE_TRY(CheckUring(io_uring_register_buf_ring(&ring_, &registration, 0)));
    for (unsigned i = 0; i < kBatch; ++i) OfferBuffer();
    return OkStatus();
  }

  // Nothing looks at a request, so every offer is of the same buffer. The entry is written here
  // because some kernels' headers give io_uring_buf_ring::bufs a wrong offset in C++.
  void OfferBuffer() {
    io_uring_buf& offer = offers_[offered_++ % kBatch];
    offer.addr = reinterpret_cast<uintptr_t>(buffer_.data());
    offer.len = buffer_.size();
    io_uring_buf_ring_advance(reinterpret_cast<io_uring_buf_ring*>(offers_.data()), 1);
  }

  void Handle(const io_uring_cqe& done) {
    const int socket = static_cast<int>(done.user_data);
    const bool continues = (done.flags & IORING_CQE_F_MORE) != 0;
    if ((done.flags & IORING_CQE_F_BUFFER) != 0) OfferBuffer();
    if (socket == kNoSocket) return;
    if (socket == listener_) {
      if (done.res >= 0) Read(done.res);
      if (!continues) Accept();
    } else if (done.res > 0) {
      Write(socket);
      if (!continues) Read(socket);
    } else {
      close(socket);
    }
  }

  void Accept() {
    io_uring_sqe* request = io_uring_get_sqe(&ring_);
    io_uring_prep_multishot_accept(request, listener_, nullptr, nullptr, 0);
    request->user_data = listener_;
  }

  void Read(int socket) {
    io_uring_sqe* request = io_uring_get_sqe(&ring_);
    io_uring_prep_recv_multishot(request, socket, nullptr, 0, 0);
    request->flags |= IOSQE_BUFFER_SELECT;
    request->buf_group = 0;
    request->user_data = socket;
  }

  void Write(int socket) {
    io_uring_sqe* request = io_uring_get_sqe(&ring_);
    io_uring_prep_send(request, socket, reply_.data(), reply_.size(), MSG_NOSIGNAL);
    request->flags |= IOSQE_CQE_SKIP_SUCCESS;
    request->user_data = kNoSocket;
  }

  // On a page boundary, whatever the page size.
  alignas(64 * 1024) std::array<io_uring_buf, kBatch> offers_ = {};
  unsigned offered_ = 0;
  int listener_;
  std::string_view reply_;
  io_uring ring_ = {};
  ReadBuffer buffer_ = {};
};

}  // namespace

bool UringWorks() {
  io_uring ring = {};
  if (OpenRing(ring) != 0) return false;
  io_uring_queue_exit(&ring);
  return true;
}

Status ServeFloor(std::string_view loop, uint16_t port) {
  TERSE_ASSIGN(const Descriptor listener, Listen(port));
  const std::string reply = StrFormat(
      "HTTP/1.1 302 Found\r\nDate: Mon, 01 Jan 2024 00:00:00 GMT\r\nLocation: %s\r\n"
      "Cache-Control: no-store\r\nContent-Length: 0\r\n\r\n",
      kFloorLocation);
  if (loop == kEpollLoop) return EpollLoop(listener.get(), reply).Run();
  if (loop == kUringLoop) return UringLoop(listener.get(), reply).Run();
  return Invalid(StrFormat("the loop must be %s or %s", kEpollLoop, kUringLoop));
}

}  // namespace terse::bench
