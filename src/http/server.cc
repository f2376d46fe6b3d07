#include "terse/http/server.h"

#include <sys/socket.h>

#include <cerrno>
#include <list>
#include <thread>
#include <utility>

#include <boost/asio/posix/basic_stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

#include "http/connection.h"
#include "http/socket_address.h"
#include "terse/base/log.h"
#include "terse/base/threads.h"

namespace terse::http {

namespace asio = boost::asio;
using namespace std::chrono_literals;
using Error = boost::system::error_code;

// One thread, its listeners and its connections. Loops share nothing.
class Loop {
 public:
  Loop(std::unique_ptr<Handler> handler, const Limits& limits, const Clock& clock)
      : clock_(clock),
        handler_(std::move(handler)),
        sessions_(*handler_, limits.max_body_bytes, clock.Now()),
        context_{io_, poller_, sessions_, limits} {}

  // Only before Start.
  void Listen(Descriptor socket, bool local) {
    listeners_.push_back({{io_, socket.Release()}, local});
  }

  void Start() {
    for (Listener& listener : listeners_) Await(listener);
    Tick();
    thread_ = std::jthread([this] {
      NameThread("http");
      io_.run();
    });
  }

  void BeginDrain(Duration patience) {
    asio::post(io_, [this, patience] {
      sessions_.draining = true;
      drain_deadline_ = clock_.Elapsed() + patience;
      for (Listener& listener : listeners_) {
        // Closing a listener resets the connections that wait in it.
        while (AcceptOne(listener)) {
        }
        listener.socket.close();
      }
      Tick();
    });
  }

  void Join() { thread_ = {}; }

 private:
  struct Listener {
    asio::posix::basic_stream_descriptor<asio::io_context::executor_type> socket;
    bool local;
    bool paused = false;
  };

  static constexpr int kAcceptsPerTurn = 64;
  static constexpr Duration kTick = 250ms;
  static constexpr Duration kDrainingTick = 20ms;

  void Await(Listener& listener) {
    listener.paused = false;
    listener.socket.async_wait(asio::posix::descriptor_base::wait_read, [&](const Error& error) {
      if (error || sessions_.draining) return;
      for (int i = 0; i < kAcceptsPerTurn && AcceptOne(listener); ++i) {
      }
      if (!listener.paused) Await(listener);
    });
  }

  // Returns whether more connections may be waiting.
  bool AcceptOne(Listener& listener) {
    SocketAddress peer{};
    socklen_t size = sizeof peer;
    Descriptor accepted(
        accept4(listener.socket.native_handle(), &peer.any, &size, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (accepted.valid()) {
      const auto connection =
          std::make_shared<Connection>(context_, std::move(accepted), listener.local, peer.ip());
      connections_.push_back(*connection);
      connection->Start();
      return true;
    }
    if (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM) {
      LogWarning(MessageOf(SystemError("cannot accept a connection")));
      listener.paused = true;  // Until the next tick: trying again at once would spin.
    }
    return false;
  }

  void Tick() {
    const Duration now = clock_.Elapsed();
    sessions_.SetDate(clock_.Now());
    for (auto next = connections_.begin(); next != connections_.end();) next++->CheckDeadline(now);
    for (Listener& listener : listeners_) {
      if (listener.paused && !sessions_.draining) Await(listener);
    }
    if (sessions_.draining && (connections_.empty() || now >= drain_deadline_)) {
      while (!connections_.empty()) connections_.front().Close();
      io_.stop();
      return;
    }
    timer_.expires_after(sessions_.draining ? kDrainingTick : kTick);
    timer_.async_wait([this](const Error& error) {
      if (!error) Tick();
    });
  }

  const Clock& clock_;
  const std::unique_ptr<Handler> handler_;
  SessionContext sessions_;
  boost::intrusive::list<Connection, boost::intrusive::constant_time_size<false>> connections_;
  // Other threads only post to it, so its sockets need no locks.
  asio::io_context io_{BOOST_ASIO_CONCURRENCY_HINT_UNSAFE_IO};
  Poller poller_{io_};
  LoopContext context_;
  asio::steady_timer timer_{io_};
  std::list<Listener> listeners_;
  Duration drain_deadline_{};
  std::jthread thread_;
};

Server::Server(std::vector<Descriptor> listeners, Descriptor local,
               const HandlerFactory& make_handler, const Limits& limits, const Clock& clock) {
  for (Descriptor& listener : listeners) {
    loops_.push_back(std::make_unique<Loop>(make_handler(), limits, clock));
    loops_.back()->Listen(std::move(listener), /*local=*/false);
  }
  if (local.valid()) loops_.front()->Listen(std::move(local), /*local=*/true);
  for (const auto& loop : loops_) loop->Start();
}

// NOLINTNEXTLINE(bugprone-exception-escape): if a loop cannot be stopped, the process must end.
Server::~Server() { Drain(Duration::zero()); }

void Server::Drain(Duration patience) {
  for (const auto& loop : loops_) loop->BeginDrain(patience);
  for (const auto& loop : loops_) loop->Join();
}

}  // namespace terse::http
