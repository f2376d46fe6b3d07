// Clicks in the real binary: its commands, and what a stop or a crash leaves.
#include <algorithm>
#include <atomic>
#include <csignal>

#include <catch2/catch.hpp>

#include "support/eventually.h"
#include "support/in_parallel.h"
#include "support/process.h"
#include "terse/base/text.h"

namespace terse::cli {
namespace {

using Catch::Contains;
using testing::Eventually;
using testing::ServerProcess;
using testing::TempDir;

constexpr int kVisitors = 3;

struct Load {
  std::atomic<uint64_t> sent = 0;
  std::atomic<uint64_t> redirected = 0;
  uint64_t shown = 0;  // By the server, before the signal.
};

uint64_t ClicksOf(const testing::Reply& reply) {
  return ParseUnsigned(reply.at("/clicks")).value();
}

void VisitUntilStopped(const ServerProcess& server, Load& load) {
  testing::HttpClient client(server.address());
  for (;; ++load.redirected) {
    ++load.sent;
    if (client.Fetch({"GET", "/a", "", {{"User-Agent", testing::kBrowser}}}).status != 302) return;
  }
}

// Sends the signal amid visits, as soon as more of them show: a fold is then under way.
void StopUnderLoad(const std::string& data_dir, int signal, Load& load) {
  ServerProcess server(data_dir, {"TERSE_ANALYTICS_FOLD_CLICKS=100"});
  server.Create({{"alias", "a"}});
  const uint64_t before = ClicksOf(server.Show("a"));
  testing::InParallel(kVisitors + 1, [&](int thread) {
    if (thread < kVisitors) {
      VisitUntilStopped(server, load);
    } else {
      Eventually([&] { return (load.shown = ClicksOf(server.Show("a"))) > before; });
      server.Signal(signal);
    }
    return 0;
  });
  REQUIRE(load.shown > before);
  CHECK(server.Wait().exit_code == (signal == SIGKILL ? 128 + SIGKILL : 0));
}

uint64_t CountAfterRestart(const std::string& data_dir) {
  const ServerProcess server(data_dir);
  const uint64_t clicks = ClicksOf(server.Show("a"));
  CHECK(ClicksOf(server.Call({"GET", "/api/v1/stats"})) == clicks);
  const std::string lines = server.Run({"clicks", "--format", "jsonl"}).out;
  CHECK(static_cast<uint64_t>(std::ranges::count(lines, '\n')) == clicks);
  return clicks;
}

TEST_CASE("SIGTERM under load loses no click, and kill -9 adds none", "[cli][clicks]") {
  const TempDir folder;
  Load graceful;
  StopUnderLoad(folder / "data", SIGTERM, graceful);
  const uint64_t before = CountAfterRestart(folder / "data");
  CHECK(before == graceful.redirected);

  Load killed;
  StopUnderLoad(folder / "data", SIGKILL, killed);
  const uint64_t after = CountAfterRestart(folder / "data");
  CHECK(after >= killed.shown);
  CHECK(after <= before + killed.sent);
}

TEST_CASE("The commands show statistics, clicks and ignored forwarding", "[cli][clicks]") {
  const TempDir folder;
  const ServerProcess server(folder / "data");
  server.Shorten({{"alias", "often"}});
  server.Shorten({{"alias", "never"}});
  CHECK_THAT(server.Run({"status"}).out, !Contains("X-Forwarded-For"));
  server.Click("/often", {{"Referer", "https://news.example/"}});
  server.Click("/often", {{"X-Forwarded-For", "192.0.2.1"}});
  server.Visit("/often");
  server.Settle();

  CHECK_THAT(server.Run({"link", "stats", "often", "--from", "2d", "--tz", "Asia/Tokyo"}).out,
             Contains("2 clicks by") && Contains("1 by bots") && Contains("█") &&
                 Contains("Clicks per day, Asia/Tokyo") && Contains("news.example") &&
                 Contains("50.0%"));
  CHECK(server.Run({"link", "stats", "never"}).out == "0 clicks by 0 visitors, and 0 by bots\n");
  CHECK_THAT(server.Run({"stats"}).out, Contains("Links\n  often") && !Contains("never"));
  CHECK(testing::JsonAt(server.Run({"stats", "--json"}).out, "/clicks") == "2");
  CHECK(std::ranges::count(server.Run({"link", "clicks", "often"}).out, '\n') == 4);
  CHECK(std::ranges::count(server.Run({"clicks", "--limit", "1"}).out, '\n') == 2);
  CHECK(server.Run({"clicks", "--format", "csv"}).out ==
        server.Call({"GET", "/api/v1/clicks?format=csv"}).body);
  CHECK(testing::JsonAt(server.Run({"link", "list", "--sort", "clicks", "--json"}).out,
                        "/items/0/code") == "often");
  CHECK_THAT(server.Run({"status"}).out,
             Contains("3 recorded") && Contains("X-Forwarded-For was ignored on 1 "));

  const testing::Finished refused = server.Run({"clicks", "--format", "xml"});
  CHECK(refused.exit_code == 1);
  CHECK(refused.out.empty());
  CHECK_THAT(refused.err, Contains("csv or jsonl"));
}

}  // namespace
}  // namespace terse::cli
