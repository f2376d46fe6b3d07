#include "http/poller.h"

#include <sys/epoll.h>

#include <array>

#include <boost/asio/post.hpp>

namespace terse::http {

Poller::Poller(boost::asio::io_context& io) : set_(io, epoll_create1(EPOLL_CLOEXEC)) { Poll(); }

bool Poller::Watch(int fd, Watcher& watcher) {
  epoll_event interest{.events = EPOLLIN | EPOLLOUT | EPOLLRDHUP | EPOLLET, .data = {&watcher}};
  return epoll_ctl(set_.native_handle(), EPOLL_CTL_ADD, fd, &interest) == 0;
}

// A busy loop comes straight back, after Asio's other work. Only an idle one waits.
void Poller::Poll() {
  std::array<epoll_event, 128> events;
  const int count = epoll_wait(set_.native_handle(), events.data(), events.size(), 0);
  for (int i = 0; i < count; ++i) {
    static_cast<Watcher*>(events[i].data.ptr)->OnReady(events[i].events);
  }
  if (count > 1) {
    boost::asio::post(set_.get_executor(), [this] { Poll(); });
    return;
  }
  set_.async_wait(boost::asio::posix::descriptor_base::wait_read, [this](const auto& error) {
    if (!error) Poll();
  });
}

}  // namespace terse::http
