// The cluster commands of the real binary. States that are hard to bring about come from a server
// that repeats a given reply.
#include <csignal>
#include <fstream>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <catch2/catch.hpp>

#include "cluster/tls_endpoint.h"
#include "support/process.h"
#include "support/test_node.h"
#include "terse/http/listener.h"
#include "terse/http/server.h"

namespace terse::cli {
namespace {

using Catch::Contains;
using testing::Finished;
using testing::RunTerse;
using testing::Words;

// Answers `request`, given as "METHOD PATH?QUERY", with `reply`, and any other with a failure.
class Parrot final : public http::Handler {
 public:
  Parrot(std::string request, std::string reply)
      : request_(std::move(request)), reply_(std::move(reply)) {}

  void Handle(const http::Request& request, http::Exchange& exchange) override {
    const bool expected =
        StrFormat("%s %s?%s", request.method, request.path, request.query) == request_;
    exchange.response().status = expected ? 200 : 500;
    exchange.response().body = reply_;
  }
  std::optional<http::Response> Screen(const http::Request& /*head*/) override { return {}; }

 private:
  std::string request_;
  std::string reply_;
};

Finished RunAgainst(Words words, const std::string& request, const std::string& reply) {
  const SystemClock clock;
  http::TcpListeners port = http::ListenTcp({"127.0.0.1", 0}, 1).value();
  http::Server server(
      std::move(port.sockets), Descriptor(),
      [&] { return std::make_unique<Parrot>(request, reply); }, {}, clock);
  words.insert(words.end(), {"--server", "http://" + port.address.ToString()});
  Finished run = RunTerse(words, {"TERSE_API_KEY=key"});
  server.Drain(Duration::zero());
  return run;
}

TEST_CASE("cluster status shows the peers, then what is wrong", "[cli]") {
  const Finished run = RunAgainst({"cluster", "status"}, "GET /api/v1/cluster?", R"({
    "node": "a", "role": "region", "slot": 0, "state": "ready", "voting": false,
    "warnings": ["waiting, for c"],
    "peers": [
      {"name": "b", "address": "b:1", "role": "edge", "slot": null, "state": "up", "voting": false,
       "error": null, "lag_entries": 0, "lag_seconds": 0, "missing_entries": 2,
       "round_trip_seconds": 0.08},
      {"name": "c", "address": "c:1", "role": "region", "slot": 2, "state": "down", "voting": false,
       "error": "no\nanswer", "lag_entries": 7, "lag_seconds": 61.2, "missing_entries": null,
       "round_trip_seconds": null}],
    "conflicts": {"count": 3, "links": [
      {"code": "x~1f", "region": "c", "created_at": "then", "url": "https://example.com"}]}})");
  CHECK(run.exit_code == 0);
  CHECK(run.out == R"(node             a
role             region, slot 0
state            ready, not voting yet

PEER  ADDRESS  ROLE            STATE  LAG  LAG TIME  MISSING  ROUND TRIP
b     b:1      edge            up     0    0ms       2        80ms
c     c:1      region, slot 2  down   7    61s       -        -

c: no\nanswer
warning: waiting, for c

Conflicts: each of these links lost its name to an earlier one, and was renamed.
CODE  REGION  CREATED  URL
x~1f  c       then     https://example.com
And 2 more.
)");
}

TEST_CASE("cluster verify fails unless the nodes agree", "[cli]") {
  const auto verify = [](const Words& words, std::string_view agreed, std::string_view second) {
    return RunAgainst(words, "POST /api/v1/cluster/verify?",
                      StrFormat(R"({"agreed": %s, "skipped": 4, "nodes": [
                        {"name": "a", "records": 9, "digest": "aa"}, {"name": "b", %s}]})",
                                agreed, second));
  };
  const Finished same = verify({"cluster", "verify"}, "true", R"("records": 9, "digest": "aa")");
  CHECK(same.exit_code == 0);
  CHECK_THAT(same.out, Contains("b     9        aa") && Contains("agree") && Contains(": 4"));

  const Finished absent = verify({"cluster", "verify"}, "false", R"("error": "is down")");
  CHECK(absent.exit_code == 1);
  CHECK_THAT(absent.out, Contains("b: is down") && !Contains("agree"));
  CHECK_THAT(absent.err, Contains("b gave no digest"));

  const Finished other = verify({"cluster", "verify", "--json"}, "false", R"("digest": "bb")");
  CHECK(other.exit_code == 1);
  CHECK(testing::JsonAt(other.out, "/nodes/1/digest") == "bb");
  CHECK_THAT(other.err, Contains("do not agree"));
}

TEST_CASE("cluster remove forces only when told to", "[cli]") {
  CHECK(RunAgainst({"cluster", "remove", "b"}, "DELETE /api/v1/cluster/nodes/b?", "{}").out ==
        "Removed b.\n");
  CHECK(RunAgainst({"cluster", "remove", "b", "--force"}, "DELETE /api/v1/cluster/nodes/b?force",
                   "{}")
            .exit_code == 0);
}

TEST_CASE("A single node says that it has no cluster", "[cli]") {
  const testing::TestNode node;
  const Finished status = RunTerse({"cluster", "status", "--data-dir", node.data_dir()});
  CHECK(status.exit_code == 0);
  CHECK_THAT(status.out, Contains("single node") && !Contains("PEER"));
  CHECK(RunTerse({"cluster", "verify", "--data-dir", node.data_dir()}).exit_code == 1);
  CHECK(RunTerse({"cluster", "remove", "b", "--data-dir", node.data_dir()}).exit_code == 1);
}

TEST_CASE("config check reads the secret file, and a server warns once of a wrong secret",
          "[cli]") {
  const testing::TempDir directory;
  const http::ListenAddress address = http::ListenTcp({"127.0.0.1", 0}, 1).value().address;
  const std::string file = directory / "terse.toml";
  std::ofstream(file) << StrFormat(R"(
    http = {listen = "127.0.0.1:0", public_url = "s.example"}
    cluster = {node = "a", secret_file = "secret", nodes = [{name = "a", address = "%s", slot = 0}]})",
                                   address.ToString());
  const Finished missing = RunTerse({"config", "check", "--config", file});
  CHECK(missing.exit_code == 1);
  CHECK_THAT(missing.err, Contains(directory / "secret") && Contains("openssl rand -hex 32"));
  std::ofstream(directory / "secret") << std::string(32, 's');
  CHECK(RunTerse({"config", "check", "--config", file}).exit_code == 0);

  testing::Process server({TERSE_BINARY, "serve", "--config", file});
  server.AwaitLog("is listening");
  cluster::TlsEndpoint stranger;
  for (int i = 0; i < 3; ++i) stranger.AwaitClosed(stranger.Dial(address));
  server.Signal(SIGTERM);
  const std::string log = server.Wait().err;
  const std::string warning = "refused a node at 127.0.0.1: its cluster secret is not accepted";
  CHECK_THAT(log, Contains(warning));
  CHECK(log.find(warning) == log.rfind(warning));
}

}  // namespace
}  // namespace terse::cli
