#include "terse/cluster/tls_network.h"

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <atomic>
#include <deque>
#include <future>
#include <random>
#include <string>

#include <catch2/catch.hpp>
#include <openssl/ssl.h>

#include "support/http_client.h"
#include "support/process.h"
#include "terse/base/units.h"
#include "tls_endpoint.h"

namespace terse::cluster {
namespace {

using namespace std::chrono_literals;
using Catch::Contains;
using Heard = TlsEndpoint::Heard;
using testing::HttpClient;

constexpr const char* kOld = TlsEndpoint::kSecret;
constexpr const char* kNew = "fedcba9876543210fedcba9876543210";

std::string Noise(size_t size) {
  std::minstd_rand random(size);
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

// A port that the test itself answers.
class RawPort {
 public:
  const http::ListenAddress& address() const { return port_.address; }
  Descriptor Accept() const {
    pollfd watched{.fd = port_.sockets[0].get(), .events = POLLIN, .revents = 0};
    REQUIRE(poll(&watched, 1, 60'000) == 1);
    return Descriptor(accept4(watched.fd, nullptr, nullptr, SOCK_CLOEXEC));
  }

 private:
  http::TcpListeners port_ = http::ListenTcp({"127.0.0.1", 0}, 1).value();
};

std::string ReadSome(const Descriptor& socket) {
  std::array<char, 4096> chunk{};
  const ssize_t count = recv(socket.get(), chunk.data(), chunk.size(), 0);
  REQUIRE(count > 0);
  return {chunk.data(), static_cast<size_t>(count)};
}

void WriteAll(const Descriptor& socket, std::string_view bytes) {
  REQUIRE(send(socket.get(), bytes.data(), bytes.size(), 0) == std::ssize(bytes));
}

// Two nodes, whose bytes the test carries by hand.
struct Tapped {
  Tapped() {
    const std::string greeting = ReadSome(near);
    far = Descriptor(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const sockaddr_in to{AF_INET, htons(b.address().port), {htonl(INADDR_LOOPBACK)}, {}};
    REQUIRE(connect(far.get(), reinterpret_cast<const sockaddr*>(&to), sizeof to) == 0);
    WriteAll(far, greeting);
    const std::string answer = ReadSome(far);
    WriteAll(near, answer);
    const std::string finish = ReadSome(near);
    WriteAll(far, finish);
    accepted = b.AwaitOpened();
    handshake = {greeting, answer, finish};
  }

  TlsEndpoint a;
  TlsEndpoint b;
  RawPort tap;
  ConnectionId dialled = a.Dial(tap.address());
  Descriptor near = tap.Accept();
  Descriptor far;
  ConnectionId accepted = 0;
  std::array<std::string, 3> handshake;
};

TEST_CASE("Nodes with one secret talk both ways", "[tls][concurrent]") {
  TlsEndpoint a;
  TlsEndpoint b;
  const ConnectionId dialled = a.Dial({GENERATE("127.0.0.1", "localhost"), b.address().port});
  REQUIRE(a.AwaitOpened() == dialled);
  const ConnectionId accepted = b.AwaitOpened();
  a.Send(dialled, "");
  a.Send(dialled, "ping");
  b.Send(accepted, "pong");
  CHECK(b.AwaitBytes(accepted, 4) == "ping");
  CHECK(a.AwaitBytes(dialled, 4) == "pong");
  b.network().Stop();
  CHECK_THAT(a.AwaitClosed(dialled), Contains("closed the connection"));
  a.Send(dialled, "ignored");
  CHECK_THAT(a.AwaitClosed(a.Dial(b.address())), Contains("cannot connect"));
}

TEST_CASE("Large transfers cross intact, and in large pieces", "[tls][concurrent]") {
  TlsEndpoint a;
  TlsEndpoint b;
  a.Dial(b.address());
  const ConnectionId dialled = a.AwaitOpened();
  const ConnectionId accepted = b.AwaitOpened();
  const std::string bytes = Noise(8 * kMiB + 1);
  for (size_t at = 0; at < bytes.size(); at += kMiB) {
    a.Send(dialled, bytes.substr(at, kMiB));
    b.Send(accepted, bytes.substr(at, kMiB));
  }
  CHECK((b.AwaitBytes(accepted, bytes.size()) == bytes));
  CHECK((a.AwaitBytes(dialled, bytes.size()) == bytes));
  CHECK(b.heard().pieces < bytes.size() / (16 * kKiB));  // The size of a TLS record.
}

TEST_CASE("The secret rotates node by node, and a wrong one is named", "[tls][concurrent]") {
  const std::array<std::string, 4> steps = {kOld, StrFormat("%s\n%s", kOld, kNew),
                                            StrFormat("%s\n%s", kNew, kOld), kNew};
  for (size_t step = 1; step < steps.size(); ++step) {
    TlsEndpoint behind(steps[step - 1]);
    TlsEndpoint ahead(steps[step]);
    const ConnectionId forth = behind.Dial(ahead.address());
    CHECK(behind.AwaitOpened() == forth);
    ahead.AwaitOpened();
    const ConnectionId back = ahead.Dial(behind.address());
    CHECK(ahead.AwaitOpened(2) == back);
  }
  TlsEndpoint first(steps[0]);
  TlsEndpoint hasty(steps[2]);
  CHECK_THAT(hasty.AwaitClosed(hasty.Dial(first.address())),
             Contains("the cluster secret is not accepted"));
  CHECK(hasty.heard().opened.empty());
  CHECK(first.heard().opened.empty());
  CHECK(first.heard().closed.empty());
}

TEST_CASE("The wire shows no secret and no text, and small sends share a record",
          "[tls][concurrent]") {
  Tapped pair;
  pair.a.Run([&](const Heard&) {
    for (int i = 0; i < 100; ++i) pair.a.network().Send(pair.dialled, "plain text");
  });
  const std::string record = ReadSome(pair.near);
  CHECK(record.size() == 1000 + 22);  // A header, the content type and the tag.
  for (const std::string& seen :
       {pair.handshake[0], pair.handshake[1], pair.handshake[2], record}) {
    CHECK_THAT(seen, !Contains("plain text") && !Contains(kOld));
  }
  // The server's key_share extension, with an X25519 key, which gives forward secrecy.
  CHECK_THAT(pair.handshake[1], Contains(std::string("\x00\x33\x00\x24\x00\x1D", 6)));
  WriteAll(pair.far, record);
  CHECK(pair.b.AwaitBytes(pair.accepted, 1000).starts_with("plain text"));
  WriteAll(pair.far, record);
  CHECK_THAT(pair.b.AwaitClosed(pair.accepted), Contains("damaged"));
  CHECK(pair.b.heard().received.at(pair.accepted).size() == 1000);
}

TEST_CASE("A repeated handshake, or garbage, opens nothing", "[tls][concurrent]") {
  Tapped pair;
  for (const std::string& bytes : {pair.handshake[0] + pair.handshake[2], Noise(100'000),
                                   testing::HttpRequest{"GET", "/"}.Bytes()}) {
    HttpClient client(pair.b.address());
    client.Send(bytes);
    client.ReadToEnd();
  }
  CHECK(pair.b.heard().opened.size() == 1);
  CHECK(pair.b.heard().closed.empty());
}

TEST_CASE("A dial that reaches no node says what it reached", "[tls][concurrent]") {
  TlsEndpoint a;
  const RawPort other;
  const ConnectionId dialled = a.Dial(other.address());
  const Descriptor socket = other.Accept();
  std::string cause;
  SECTION("an HTTP server") {
    WriteAll(socket, "HTTP/1.1 400 Bad Request\r\n\r\n");
    cause = "HTTP port";
  }
  SECTION("a proxy with nothing behind it") {
    shutdown(socket.get(), SHUT_WR);
    cause = "no Terse node answered";
  }
  SECTION("a server with a certificate") {
    const testing::TempDir directory;
    const std::string pem = directory / "server.pem";
    REQUIRE(testing::Process({"openssl", "req", "-x509", "-newkey", "ed25519", "-noenc", "-subj",
                              "/CN=127.0.0.1", "-keyout", pem, "-out", pem})
                .Wait()
                .exit_code == 0);
    const std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
    const std::shared_ptr<SSL> server(SSL_new(context.get()), SSL_free);
    REQUIRE(SSL_use_certificate_file(server.get(), pem.c_str(), SSL_FILETYPE_PEM) == 1);
    REQUIRE(SSL_use_PrivateKey_file(server.get(), pem.c_str(), SSL_FILETYPE_PEM) == 1);
    SSL_set_fd(server.get(), socket.get());
    CHECK(SSL_accept(server.get()) != 1);
    cause = "it has a certificate";
  }
  CHECK_THAT(a.AwaitClosed(dialled), Contains(cause) && !Contains("secret"));
  CHECK(a.heard().opened.empty());
}

TEST_CASE("A name that cannot be found fails each dial of it", "[tls][concurrent]") {
  TlsEndpoint a;
  const http::ListenAddress nowhere = {"not a host", 1};  // Too malformed to be sent to DNS.
  for (const ConnectionId id : {a.Dial(nowhere), a.Dial(nowhere)}) {
    CHECK_THAT(a.AwaitClosed(id), Contains("cannot find the host"));
  }
}

TEST_CASE("Silence ends a handshake, but not an open connection", "[tls][concurrent]") {
  TlsEndpoint a;
  TlsEndpoint b;
  a.Dial(b.address());
  const ConnectionId open = a.AwaitOpened();
  const ConnectionId accepted = b.AwaitOpened();
  const RawPort mute;
  const ConnectionId dialled = a.Dial(mute.address());
  HttpClient stalled(b.address());
  stalled.Send("\x16");
  CHECK_THAT(a.AwaitClosed(dialled), Contains("no Terse node answered within 3s"));
  CHECK(stalled.ReadToEnd().empty());
  a.Send(open, "here");
  CHECK(b.AwaitBytes(accepted, 4) == "here");
}

TEST_CASE("Stalled handshakes make way for a node", "[tls][concurrent]") {
  TlsEndpoint a;
  TlsEndpoint b;
  const auto start = std::chrono::steady_clock::now();
  std::deque<HttpClient> stalled;
  while (stalled.size() < 200) stalled.emplace_back(b.address()).Send("\x16");
  const ConnectionId dialled = a.Dial(b.address());
  CHECK(a.AwaitOpened() == dialled);
  CHECK(stalled.front().ReadToEnd().empty());
  CHECK(std::chrono::steady_clock::now() - start < 3s);  // So it was not their deadline.
}

TEST_CASE("Close delivers what was sent, and the listener hears no more", "[tls][concurrent]") {
  TlsEndpoint a;
  TlsEndpoint b;
  a.Dial(b.address());
  const ConnectionId dialled = a.AwaitOpened();
  const ConnectionId accepted = b.AwaitOpened();
  const std::string bytes = Noise(kMiB);
  a.Run([&](const Heard&) {
    b.Send(accepted, "never read");
    a.network().Send(dialled, bytes);
    a.network().Close(dialled);
    a.network().Send(dialled, "too late");
    a.network().Close(a.network().Dial({"peer", "127.0.0.1", b.address().port, {}}));
  });
  CHECK_THAT(b.AwaitClosed(accepted), Contains("closed the connection"));
  CHECK((b.heard().received.at(accepted) == bytes));
  CHECK(a.heard().opened.size() == 1);
  CHECK(a.heard().received.empty());
  CHECK(a.heard().closed.empty());
}

TEST_CASE("Close gives up on an end that does not read", "[tls][concurrent]") {
  Tapped pair;
  pair.a.Run([&](const Heard&) {
    pair.a.network().Send(pair.dialled, std::string(32 * kMiB, 'x'));
    pair.a.network().Close(pair.dialled);
  });
  CHECK(testing::Eventually([&] { return send(pair.near.get(), "x", 1, 0) < 0; }));
}

TEST_CASE("Tasks run in order, and timers when they are due", "[tls][concurrent]") {
  std::string order;
  TlsEndpoint a;
  const auto start = std::chrono::steady_clock::now();
  a.Run([&](const Heard&) {
    a.network().After(50ms, [&] { order += 'z'; });
    for (const char c : {'b', 'c'}) a.network().Post([&order, c] { order += c; });
    order += 'a';
  });
  CHECK(a.Await([&](const Heard&) { return order == "abcz"; }));
  CHECK(std::chrono::steady_clock::now() - start >= 50ms);
}

TEST_CASE("Stop destroys tasks and timers unrun", "[tls][concurrent]") {
  const auto runs = std::make_shared<std::atomic<int>>(0);
  const auto task = [&runs] { return [runs] { ++*runs; }; };
  TlsEndpoint started;
  started.Run([&](const Heard&) { started.network().After(1h, task()); });
  const std::unique_ptr<Network> unstarted = TlsEndpoint::Open().first;
  unstarted->Post(task());
  // As it is destroyed, this one posts another.
  unstarted->Post(
      [guard = std::shared_ptr<void>(nullptr, [&](void*) { unstarted->Post(task()); })] {});
  CHECK(runs.use_count() == 3);
  started.network().Stop();
  unstarted->Stop();
  started.network().Post(task());
  CHECK(runs.use_count() == 1);
  CHECK(*runs == 0);
}

}  // namespace
}  // namespace terse::cluster
