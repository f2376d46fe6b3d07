// A connection's life: listening, deadlines, back-pressure and draining.
#include <future>
#include <string>

#include <catch2/catch.hpp>

#include "echo_server.h"

namespace terse::http {
namespace {

using namespace std::chrono_literals;
using testing::Eventually;
using testing::HttpClient;
using testing::HttpRequest;
using testing::Reply;

TEST_CASE("The server listens on IPv6", "[http][concurrent]") {
  if (ReadFile("/proc/net/if_inet6", kMiB).value_or("").find(" lo\n") == std::string::npos) {
    WARN("skipped: this system has no IPv6 loopback");
    return;
  }
  EchoServer server("::1");
  CHECK(server.Connect().Fetch({"GET", "/six"}).body == "GET /six? ");
}

TEST_CASE("A port is not shared with another server", "[http]") {
  const TcpListeners first = ListenTcp({"127.0.0.1", 0}, 2).value();
  CHECK_THAT(ListenTcp(first.address, 2).status().ToString(), Catch::Contains("already in use"));
}

TEST_CASE("An idle connection is closed after the idle timeout", "[http][concurrent]") {
  EchoServer server;
  HttpClient idle = server.Connect();
  HttpClient busy = server.Connect();
  HttpClient waiting = server.Connect();
  idle.Fetch({"GET", "/"});
  busy.Fetch({"GET", "/"});
  waiting.Send(HttpRequest{"GET", "/held"}.Bytes());

  REQUIRE(server.Pass(EchoServer::kLimits.idle_timeout - 1s));
  CHECK(idle.Quiet());
  busy.Fetch({"GET", "/"});
  server.clock().Advance(1s);
  CHECK(idle.ReadToEnd().empty());
  CHECK(busy.Fetch({"GET", "/"}).status == 200);
  server.Release();
  CHECK(waiting.Receive().body == "released");
}

TEST_CASE("A request that trickles gets 408, and a steady upload does not", "[http][concurrent]") {
  const std::string piece(32 * kKiB, 'b');
  const std::string upload =
      StrFormat("PUT / HTTP/1.1\r\nHost: a\r\nContent-Length: %d\r\n\r\n", 2 * piece.size());
  EchoServer server;
  HttpClient slow_head = server.Connect();
  HttpClient slow_body = server.Connect();
  HttpClient steady = server.Connect();
  slow_head.Send("GET / HTTP/1.1\r\n");
  slow_body.Send(upload);
  steady.Send(upload);

  REQUIRE(server.Pass(EchoServer::kLimits.request_timeout - 1s));
  CHECK(slow_head.Quiet());
  CHECK(slow_body.Quiet());
  slow_head.Send("Host: a\r\n");
  slow_body.Send("b");
  steady.Send(piece);

  REQUIRE(server.Pass(1s));
  for (HttpClient* slow : {&slow_head, &slow_body}) {
    CHECK(slow->Receive().status == 408);
    CHECK(slow->ReadToEnd().empty());
  }
  steady.Send(piece);
  CHECK(steady.Receive().status == 200);
}

TEST_CASE("A client that does not read holds up only itself", "[http][concurrent]") {
  constexpr size_t kRequests = 400;  // Their replies are far more than a socket holds.
  std::string stream;
  for (size_t i = 0; i < kRequests; ++i) stream += HttpRequest{"GET", "/large"}.Bytes();
  EchoServer server;
  HttpClient client = server.Connect();
  client.Send(stream);
  CHECK(server.Connect().Fetch({"GET", "/"}).status == 200);
  CHECK(server.handled() < kRequests / 2);

  size_t complete = 0;
  const auto read_replies = [&] {
    while (complete < kRequests && client.Receive().body.size() == EchoServer::kLargeBytes)
      ++complete;
  };
  SECTION("it gets every reply once it reads") {
    read_replies();
    CHECK(complete == kRequests);
  }
  SECTION("it is dropped after the request timeout") {
    REQUIRE(server.Pass(EchoServer::kLimits.request_timeout));
    read_replies();
    CHECK(complete < kRequests / 2);
  }
}

TEST_CASE("A deferred reply to a client that has left harms nothing", "[http][concurrent]") {
  EchoServer server;
  server.Connect().Send(HttpRequest{"GET", "/held"}.Bytes() + HttpRequest{"GET", "/large"}.Bytes());
  REQUIRE(Eventually([&] { return server.holding(); }));
  server.Release();
  CHECK(server.Connect().Fetch({"GET", "/later"}).status == 200);
}

TEST_CASE("A drain answers the requests that have begun", "[http][concurrent]") {
  EchoServer server;
  HttpClient idle = server.Connect();
  HttpClient waiting = server.Connect();
  HttpClient sending = server.Connect();
  HttpClient stuck = server.Connect();
  waiting.Send(HttpRequest{"GET", "/held"}.Bytes());
  sending.Send("GET /last HTTP/1.1\r\n");
  stuck.Send("GET /never");
  idle.Fetch({"GET", "/"});
  REQUIRE(Eventually([&] { return server.holding(); }));

  auto drain = std::async(std::launch::async, [&] { server.server().Drain(9s); });
  CHECK(Eventually([&] { return !server.Connect().connected(); }));
  server.Release();
  sending.Send("Host: a\r\n\r\n");
  for (HttpClient* client : {&waiting, &sending}) {
    const Reply reply = client->Receive();
    CHECK(reply.status == 200);
    CHECK(reply.header("Connection") == "close");
  }
  server.clock().Advance(1s);
  CHECK(idle.ReadToEnd().empty());
  CHECK(drain.wait_for(0s) == std::future_status::timeout);
  server.clock().Advance(8s);
  CHECK(drain.wait_for(60s) == std::future_status::ready);
}

}  // namespace
}  // namespace terse::http
