// Tells connections when their sockets are ready. Asio's own operations try a read before they
// wait, which is a wasted system call for each request; this watches a socket once, for its life.
#pragma once

#include <cstdint>

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/basic_stream_descriptor.hpp>

namespace terse::http {

// An epoll set inside an event loop. Used only on that loop's thread.
class Poller {
 public:
  class Watcher {
   public:
    // With epoll's events, and only when they change: edge-triggered.
    virtual void OnReady(uint32_t events) = 0;

   protected:
    ~Watcher() = default;
  };

  explicit Poller(boost::asio::io_context& io);

  // Until `fd` is closed. No watcher may be destroyed within a watcher's call.
  bool Watch(int fd, Watcher& watcher);

 private:
  void Poll();

  boost::asio::posix::basic_stream_descriptor<boost::asio::io_context::executor_type> set_;
};

}  // namespace terse::http
