// An http::Server with one loop and a handler that repeats what it was asked.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "support/eventually.h"
#include "support/fake_clock.h"
#include "support/http_client.h"
#include "terse/base/threads.h"
#include "terse/http/listener.h"
#include "terse/http/problem.h"
#include "terse/http/server.h"

namespace terse::http {

// The body of a reply is "METHOD PATH?QUERY BODY". These paths differ:
//   /later    is answered from another thread
//   /held     is answered by Release
//   /large    has a body of kLargeBytes
//   /empty    is 204
//   /private  is refused by Screen
class EchoServer {
 public:
  static constexpr size_t kLargeBytes = 256 * kKiB;
  static constexpr Limits kLimits = {.max_body_bytes = kMiB};

  explicit EchoServer(const std::string& host = "127.0.0.1") {
    TcpListeners listeners = ListenTcp({host, 0}, 1).value();
    address_ = listeners.address;
    server_ = std::make_unique<Server>(
        std::move(listeners.sockets), Descriptor(),
        [this] { return std::make_unique<Echo>(*this); }, kLimits, clock_);
  }
  ~EchoServer() {
    server_->Drain(Duration::zero());
    workers_.Stop();
    held_ = nullptr;
  }

  testing::HttpClient Connect() const { return testing::HttpClient(address_); }
  Server& server() { return *server_; }
  testing::FakeClock& clock() { return clock_; }
  size_t handled() const { return handled_; }

  bool holding() {
    const std::scoped_lock lock(mutex_);
    return held_ != nullptr;
  }
  void Release() {
    const std::scoped_lock lock(mutex_);
    std::exchange(held_, nullptr)({.status = 200, .headers = {}, .body = "released"});
  }

  // Moves the clock, and waits until the loop has checked its deadlines both before and after. A
  // new Date header shows that it has.
  bool Pass(Duration time) {
    if (!AwaitTick()) return false;
    clock_.Advance(time);
    return AwaitTick();
  }

 private:
  class Echo final : public Handler {
   public:
    explicit Echo(EchoServer& owner) : owner_(owner) {}
    void Handle(const Request& request, Exchange& exchange) override {
      owner_.Answer(request, exchange);
    }
    std::optional<Response> Screen(const Request& head) override {
      return head.path == "/private" ? std::optional(Problem(401, "no entry")) : std::nullopt;
    }

   private:
    EchoServer& owner_;
  };

  void Answer(const Request& request, Exchange& exchange) {
    ++handled_;
    Response response;
    response.body =
        StrFormat("%s %s?%s %s", request.method, request.path, request.query, request.body);
    if (request.path == "/large") response.body.resize(kLargeBytes, '.');
    if (request.path == "/empty") response = {.status = 204, .headers = {}, .body = {}};
    if (request.path == "/held") {
      const std::scoped_lock lock(mutex_);
      held_ = exchange.Defer();
    } else if (request.path == "/later") {
      workers_.Submit([response, respond = exchange.Defer()](const Status& /*admitted*/) mutable {
        respond(std::move(response));
      });
    } else {
      exchange.response() = std::move(response);
    }
  }

  bool AwaitTick() {
    testing::HttpClient witness = Connect();
    const auto date = [&witness] { return witness.Fetch({"GET", "/"}).header("Date"); };
    const std::string before = date();
    clock_.Set(clock_.Now() + std::chrono::seconds(1));
    return testing::Eventually([&] { return date() != before; });
  }

  testing::FakeClock clock_;
  ListenAddress address_;
  std::atomic<size_t> handled_ = 0;
  std::mutex mutex_;
  Responder held_;
  WorkerPool workers_{"echo", 2, 1024};
  std::unique_ptr<Server> server_;
};

}  // namespace terse::http
