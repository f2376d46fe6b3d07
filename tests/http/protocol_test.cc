// What the server makes of the bytes that it is sent.
#include <random>
#include <string>
#include <vector>

#include <catch2/catch.hpp>

#include "echo_server.h"
#include "terse/base/text.h"

namespace terse::http {
namespace {

using namespace std::string_literals;
using Catch::Contains;
using testing::HttpClient;
using testing::HttpRequest;
using testing::Reply;

std::string Get(const std::string& headers) {
  return "GET / HTTP/1.1\r\nHost: a\r\n" + headers + "\r\n";
}
std::string Post(const std::string& headers, const std::string& body = "") {
  return "POST / HTTP/1.1\r\nHost: a\r\n" + headers + "\r\n" + body;
}
std::string Chunked(const std::string& body) {
  return Post("Transfer-Encoding: chunked\r\n", body);
}

struct Accepted {
  std::string request;
  std::string echo;
};

// Each leaves the connection open.
std::vector<Accepted> AcceptedRequests() {
  return {
      {"GET /a%20b?x=1&y=? HTTP/1.1\r\nHost: a\r\n\r\n", "GET /a%20b?x=1&y=? "},
      {"GET /größe HTTP/1.1\r\nhOsT:a\r\n\r\n", "GET /größe? "},
      {"GET /later?1 HTTP/1.1\r\nHost: a\r\n\r\n", "GET /later?1 "},
      {"GET http://a:80/b?c HTTP/1.1\r\nHost: a\r\n\r\n", "GET /b?c "},
      {"GET http://a?c HTTP/1.1\r\nHost: a\r\n\r\n", "GET /?c "},
      {"GET / HTTP/1.1\r\nHost:\r\n\r\n", "GET /? "},
      {"GET / HTTP/1.0\r\nConnection: Keep-Alive\r\n\r\n", "GET /? "},
      {"PURGE / HTTP/1.1\r\nHost: a\r\n\r\n", "PURGE /? "},
      {"\r\n" + Get(""), "GET /? "},
      {Get("Cookie: a\r\nCookie: b\r\nX-Empty:\r\n"), "GET /? "},
      {Get("Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\n"), "GET /? "},
      {Get("Referer: " + std::string(1500, 'r') + "\r\nUser-Agent: " + std::string(700, 'u') +
           "\r\n"),
       "GET /? "},
      {Post(""), "POST /? "},
      {Post("Content-Length: 5\r\n", "he\0lo"s), "POST /? he\0lo"s},
      {Post("Content-Length: 2\r\nContent-Length: 2\r\n", "hi"), "POST /? hi"},
      {HttpRequest{"POST", "/later", Get("")}.Bytes(), "POST /later? " + Get("")},
      {Chunked("0\r\n\r\n"), "POST /? "},
      {Chunked("2\r\nab\r\nA\r\n0\r\n\r\n56789\r\n0\r\n\r\n"), "POST /? ab0\r\n\r\n56789"},
      {Chunked("02;a=b;c=\"d e\"\r\nab\r\n000;z\r\nHost: b\r\nX-Sum: 1\r\n\r\n"), "POST /? ab"},
      {Post("transfer-encoding: Chunked\r\n", "1\r\nx\r\n0\r\n\r\n"), "POST /? x"},
  };
}

TEST_CASE("One connection serves every form of request in turn", "[http][concurrent]") {
  EchoServer server;
  HttpClient client = server.Connect();
  for (const auto& [request, echo] : AcceptedRequests()) {
    INFO(Quote(request));
    client.Send(request);
    const Reply reply = client.Receive();
    CHECK(reply.status == 200);
    CHECK(reply.body == echo);
    CHECK(reply.header("Date") == "Wed, 01 Jan 2031 00:00:00 GMT");
  }
  CHECK(client.Quiet());
}

TEST_CASE("Any split of a pipeline gives the same replies", "[http][concurrent]") {
  const std::vector<Accepted> forms = AcceptedRequests();
  EchoServer server;
  HttpClient witness = server.Connect();
  for (unsigned seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    std::string stream;
    std::vector<std::string> expected;
    while (expected.size() < 6) {
      const Accepted& form = forms[random() % forms.size()];
      stream += form.request;
      expected.push_back(form.echo);
    }
    HttpClient client = server.Connect();
    const size_t longest_piece = size_t{1} << (seed % 10);
    for (size_t at = 0, size = 0; at < stream.size(); at += size) {
      size = 1 + (random() % longest_piece);
      client.Send(stream.substr(at, size));
      witness.Fetch({"GET", "/"});  // The loop has had its turn to read the piece alone.
    }
    std::vector<std::string> echoed;
    while (echoed.size() < expected.size()) echoed.push_back(client.Receive().body);
    REQUIRE(echoed == expected);
  }
}

TEST_CASE("Pipelined replies keep their order around deferred ones", "[http][concurrent]") {
  EchoServer server;
  HttpClient client = server.Connect();
  std::string stream = HttpRequest{"GET", "/first"}.Bytes() + HttpRequest{"GET", "/held"}.Bytes();
  const auto target = [](int i) { return StrFormat("/%s?%d", i % 3 == 0 ? "later" : "now", i); };
  for (int i = 0; i < 500; ++i) stream += HttpRequest{"GET", target(i)}.Bytes();
  client.Send(stream);
  client.FinishSending();

  CHECK(client.Receive().body == "GET /first? ");
  REQUIRE(testing::Eventually([&] { return server.holding(); }));
  CHECK(server.Connect().Fetch({"GET", "/"}).status == 200);
  CHECK(client.Quiet());
  server.Release();
  CHECK(client.Receive().body == "released");
  for (int i = 0; i < 500; ++i) REQUIRE(client.Receive().body == "GET " + target(i) + " ");
  CHECK(client.ReadToEnd().empty());
}

TEST_CASE("HEAD and 204 have no body", "[http][concurrent]") {
  EchoServer server;
  HttpClient client = server.Connect();
  CHECK(client.Fetch({"HEAD", "/a"}).header("Content-Length") == "9");
  CHECK(client.Fetch({"HEAD", "/later"}).header("Content-Length") == "13");
  const Reply empty = client.Fetch({"DELETE", "/empty"});
  CHECK(empty.status == 204);
  CHECK(empty.header("Content-Length").empty());
  CHECK(client.Fetch({"GET", "/a"}).body == "GET /a? ");

  client.Send("HEAD / HTTP/1.1\r\n\r\n");
  CHECK(client.Receive(/*to_head=*/true).status == 400);
  CHECK(client.ReadToEnd().empty());
}

TEST_CASE("The client says whether its connection stays open", "[http][concurrent]") {
  EchoServer server;
  for (const std::string& last : {"GET / HTTP/1.0\r\n\r\n"s, "GET /later HTTP/1.0\r\n\r\n"s,
                                  Get("Connection: close\r\n"), Get("Connection: TE, Close\r\n")}) {
    INFO(Quote(last));
    HttpClient client = server.Connect();
    client.Send(last + Get(""));
    const Reply reply = client.Receive();
    CHECK(reply.status == 200);
    CHECK(reply.header("Connection") == "close");
    CHECK(client.ReadToEnd().empty());
  }
  HttpClient old = server.Connect();
  old.Send("GET / HTTP/1.0\r\nConnection: keep-alive\r\n\r\n");
  CHECK(old.Receive().header("Connection") == "keep-alive");
}

TEST_CASE("Expect: 100-continue is answered before the body is sent", "[http][concurrent]") {
  EchoServer server;
  HttpClient client = server.Connect();
  client.Send(Post("Expect: 100-Continue\r\nContent-Length: 2\r\n"));
  CHECK(client.Receive().status == 100);
  client.Send("hi");
  CHECK(client.Receive().body == "POST /? hi");

  client.Send(
      "PUT /private HTTP/1.1\r\nHost: a\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n");
  CHECK(client.Receive().status == 401);
  CHECK(client.ReadToEnd().empty());

  HttpClient old = server.Connect();
  old.Send("PUT / HTTP/1.0\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n");
  server.Connect().Fetch({"GET", "/"});
  old.Send("hi");
  CHECK(old.Receive().status == 200);
}

TEST_CASE("A head and a body may be as large as their limits", "[http][concurrent]") {
  EchoServer server;
  HttpClient client = server.Connect();
  const std::string body(EchoServer::kLimits.max_body_bytes, 'b');
  CHECK((client.Fetch({"POST", "/", body}).body == "POST /? " + body));
  client.Send(Chunked(StrFormat("%x\r\n%s\r\n0\r\n\r\n", body.size(), body)));
  CHECK((client.Receive().body == "POST /? " + body));

  const std::string cookie((32 * kKiB) - Get("Cookie: \r\n").size(), 'c');
  client.Send(Get("Cookie: " + cookie + "\r\n"));
  CHECK(client.Receive().status == 200);
  client.Send(Get("Cookie: " + cookie + "c\r\n"));
  CHECK(client.Receive().status == 431);
}

TEST_CASE("A refusal reaches a client that is still uploading", "[http][concurrent]") {
  EchoServer server;
  CHECK(server.Connect().Fetch({"POST", "/", std::string(8 * kMiB, 'b')}).status == 413);
  CHECK(server.Connect().Fetch({"POST", "/private", std::string(kMiB, 'b')}).status == 401);
  CHECK(server.handled() == 0);
}

TEST_CASE("A bad request gets its cause, and nothing after it is served", "[http][concurrent]") {
  const std::string huge(40 * kKiB, 'a');
  const std::string half = StrFormat("80000\r\n%s\r\n", std::string(0x80000, 'b'));
  struct Row {
    std::string request;
    int status;
    std::string cause;
  };
  const std::vector<Row> rows = {
      {"hello\r\n\r\n", 400, "method"},
      {"G\0T / HTTP/1.1\r\nHost: a\r\n\r\n"s, 400, "method"},
      {"\x16\x03\x01\x02\x00\x01"s, 400, "not TLS"},
      {"GET /\r\n\r\n", 400, "target"},
      {"GET  / HTTP/1.1\r\nHost: a\r\n\r\n", 400, "target"},
      {"GET /\x01 HTTP/1.1\r\nHost: a\r\n\r\n", 400, "target"},
      {"GET a HTTP/1.1\r\nHost: a\r\n\r\n", 400, "must start with /"},
      {"CONNECT a:443 HTTP/1.1\r\nHost: a\r\n\r\n", 400, "must start with /"},
      {"GET /a b HTTP/1.1\r\nHost: a\r\n\r\n", 400, "version"},
      {"GET / HTTP/1.2\r\nHost: a\r\n\r\n", 400, "version"},
      {"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", 400, "version"},
      {"GET / HTTP/1.1\nHost: a\n\n", 400, "malformed"},
      {"GET / HTTP/1.1\r\n\r\n", 400, "Host header is missing"},
      {Get("Host: b\r\n"), 400, "repeated"},
      {Get("Authorization: a\r\nauthorization: b\r\n"), 400, "repeated"},
      {Get("No colon\r\n"), 400, "field"},
      {Get(": nameless\r\n"), 400, "field"},
      {Get("X: a\0b\r\n"s), 400, "value"},
      {Get("X: a\r\n b\r\n"), 400, "folded"},
      {Get("Expect: magic\r\n"), 417, "100-continue"},
      {"GET /" + huge + " HTTP/1.1\r\nHost: a\r\n\r\n", 414, "32KiB"},
      {Get("Cookie: " + huge + "\r\n"), 431, "32KiB"},
      {Post("Content-Length: 1048577\r\n"), 413, "1MiB"},
      {Chunked("100001\r\n"), 413, "1MiB"},
      {Chunked(half + half + "1\r\nb\r\n0\r\n\r\n"), 413, "1MiB"},
      {Chunked("1;" + huge + huge), 400, "chunk header"},
      {Chunked("0\r\nX: " + huge + huge), 400, "trailers"},
      // Shapes in which a proxy and a server might disagree about where a request ends.
      {Post("Content-Length: 0\r\nContent-Length: 5\r\n"), 400, "Content-Length"},
      {Post("Content-Length: 0, 5\r\n"), 400, "Content-Length"},
      {Post("Content-Length: +5\r\n"), 400, "Content-Length"},
      {Post("Content-Length: -1\r\n"), 400, "Content-Length"},
      {Post("Content-Length: 0x5\r\n"), 400, "Content-Length"},
      {Post("Content-Length:\r\n"), 400, "Content-Length"},
      {Post("Content-Length: 18446744073709551616\r\n"), 400, "Content-Length"},
      {Post("Content-Length : 5\r\n"), 400, "field"},
      {Post("X: a\nContent-Length: 5\r\n"), 400, "malformed"},
      {Post("X: a\rContent-Length: 5\r\n"), 400, "malformed"},
      {Post("Content-Length: 5\r\nTransfer-Encoding: chunked\r\n", "0\r\n\r\n"), 400,
       "Transfer-Encoding"},
      {Post("Transfer-Encoding: chunked\r\nContent-Length: 5\r\n", "0\r\n\r\n"), 400,
       "Content-Length"},
      {Post("Transfer-Encoding: chunked\r\nTransfer-Encoding: chunked\r\n"), 400,
       "Transfer-Encoding"},
      {Post("Transfer-Encoding: identity\r\n"), 400, "Transfer-Encoding"},
      {Post("Transfer-Encoding: gzip, chunked\r\n", "0\r\n\r\n"), 400, "Transfer-Encoding"},
      {Post("Transfer-Encoding: xchunked\r\n"), 400, "Transfer-Encoding"},
      {Post("Transfer-Encoding:\r\n chunked\r\n", "0\r\n\r\n"), 400, "folded"},
      {"POST / HTTP/1.0\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n", 400, "Transfer-Encoding"},
      {Chunked("x\r\n"), 400, "chunk"},
      {Chunked("-1\r\n"), 400, "chunk"},
      {Chunked("10000000000000000\r\n"), 400, "chunk"},
      {Chunked("1\r\nab\r\n0\r\n\r\n"), 400, "chunk"},
      {Chunked("1\na\r\n0\r\n\r\n"), 400, "chunk"},
      {Chunked("1;a\nb\r\nc\r\n0\r\n\r\n"), 400, "chunk"},
      {Chunked("1;a=\"\nb\"\r\nc\r\n0\r\n\r\n"), 400, "chunk"},
      {Chunked("0\r\nnot a trailer\r\n\r\n"), 400, "field"},
  };
  EchoServer server;
  for (const Row& row : rows) {
    INFO(Printable(row.request.substr(0, 120)));
    const size_t handled = server.handled();
    HttpClient client = server.Connect();
    client.Send(row.request + Get(""));
    client.FinishSending();
    const Reply reply = client.Receive();
    CHECK(reply.status == row.status);
    CHECK(reply.header("Connection") == "close");
    CHECK_THAT(reply.at("/detail"), Contains(row.cause));
    CHECK(client.ReadToEnd().empty());
    CHECK(server.handled() == handled);
  }
}

TEST_CASE("A request that is cut short is never handled", "[http][concurrent]") {
  EchoServer server;
  for (const std::string& whole :
       {Post("Content-Length: 2\r\n", "hi"), Chunked("2\r\nhi\r\n0\r\n\r\n")}) {
    for (size_t size = 1; size < whole.size(); ++size) {
      HttpClient client = server.Connect();
      client.Send(whole.substr(0, size));
      client.FinishSending();
      CHECK(client.ReadToEnd().empty());
    }
  }
  CHECK(server.handled() == 0);
}

}  // namespace
}  // namespace terse::http
