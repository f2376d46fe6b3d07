// That no visitor gets an outdated answer, whether from the hot map or from a cache downstream.
#include <atomic>
#include <set>
#include <string>

#include <catch2/catch.hpp>

#include "support/eventually.h"
#include "support/in_parallel.h"
#include "support/test_node.h"
#include "terse/base/text.h"

namespace terse::redirect {
namespace {

using namespace std::chrono_literals;
using Catch::Contains;
using testing::Reply;
using testing::TestNode;

// 0 if the reply does not have it.
uint64_t Directive(const Reply& reply, const std::string& name) {
  const std::string header = reply.header("Cache-Control");
  const size_t at = header.find(name + '=');
  return at == std::string::npos ? 0 : std::stoull(header.substr(at + name.size() + 1));
}

TEST_CASE("A hot link starts and ends to the millisecond", "[redirect][concurrent]") {
  TestNode node;
  node.Shorten({{"alias", "a"},
                {"starts_at", "2031-04-01T00:00:00Z"},
                {"expires_at", "2031-05-01T12:00:00+05:30"}});
  const auto visit_at = [&node](std::string_view time) {
    node.clock().Set(ParseTime(time).value());
    return node.Visit("/a");
  };
  const Reply early = visit_at("2031-03-31T23:59:59.999Z");
  CHECK(early.status == 404);
  CHECK_THAT(early.body, Contains("not active yet"));
  CHECK(visit_at("2031-04-01T00:00:00Z").status == 302);
  CHECK(visit_at("2031-05-01T06:29:59.999Z").status == 302);
  const Reply late = visit_at("2031-05-01T06:30:00Z");
  CHECK(late.status == 404);
  CHECK_THAT(late.body, Contains("expired"));
  CHECK(node.Statistic("/hot_map/hits") != "0");

  CHECK(node.Show("a").at("/state") == "expired");
  node.Edit("a", {{"expires_at", nullptr}});
  CHECK(node.Visit("/a").status == 302);
}

TEST_CASE("A link's status and cache time beat the installation's", "[redirect][concurrent]") {
  TestNode node;
  node.Shorten({{"alias", "plain"}});
  node.Shorten({{"alias", "own"}, {"redirect_status", 307}, {"cache_seconds", 5}});
  node.Shorten({{"alias", "never"}, {"cache_seconds", 0}});
  CHECK(node.Visit("/own").header("Cache-Control") == "public, max-age=5, stale-if-error=86400");

  node.Restart([](node::Config& config) {
    config.redirect.status = 301;
    config.redirect.cache_seconds = 9;
    config.redirect.stale_if_error = 0s;
  });
  CHECK(node.Visit("/plain").status == 301);
  CHECK(node.Visit("/plain").header("Cache-Control") == "public, max-age=9");
  CHECK(node.Visit("/own").status == 307);
  CHECK(node.Visit("/own").header("Cache-Control") == "public, max-age=5");
  CHECK(node.Visit("/never").header("Cache-Control") == "no-store");
  CHECK(node.Visit("/unknown").header("Cache-Control") == "no-store");
}

TEST_CASE("Cache times are spread over the last tenth", "[redirect][concurrent]") {
  TestNode node;
  node.Shorten({{"alias", "a"}, {"cache_seconds", 1000}});
  std::set<uint64_t> ages;
  for (int i = 0; i < 100; ++i) {
    node.clock().Advance(1ms);
    ages.insert(Directive(node.Visit("/a"), "max-age"));
  }
  CHECK(*ages.begin() >= 900);
  CHECK(*ages.rbegin() <= 1000);
  CHECK(ages.size() > 20);
}

TEST_CASE("No cached copy, fresh or stale, outlives the link", "[redirect][concurrent]") {
  TestNode node;
  const Time expiry = node.clock().Now() + 48h;
  node.Shorten({{"alias", "a"}, {"cache_seconds", 3600}, {"expires_at", FormatTime(expiry)}});
  for (const Duration left : std::vector<Duration>{24h, 2h, 1h, 10min, 1500ms, 999ms, 1ms}) {
    node.clock().Set(expiry - left);
    const Reply reply = node.Visit("/a");
    INFO(left.count() << " ms left: " << reply.header("Cache-Control"));
    CHECK(reply.status == 302);
    CHECK(std::chrono::seconds(Directive(reply, "max-age") + Directive(reply, "stale-if-error")) ==
          std::chrono::floor<std::chrono::seconds>(left));
    CHECK((reply.header("Cache-Control") == "no-store") == (left < 1s));
  }
}

// Writes versions of one link, and visits it. A version is a URL, and each fourth is a delete.
class Race {
 public:
  explicit Race(const TestNode& node) : node_(node) { node.Shorten(Link(1)); }

  // Each returns what went wrong, or nothing.
  std::string Write() {
    std::string fault;
    for (int version = 2; version < 200 && fault.empty(); ++version) {
      begun_ = version;
      const Reply reply = version % 4 == 0   ? node_.Delete("Sale")
                          : version % 4 == 1 ? node_.Create(Link(version))
                                             : node_.Edit("Sale", {{"url", UrlOf(version)}});
      answered_ = version;
      fault = reply.status / 100 == 2 ? VisitOnce("/sale") : "a write failed: " + reply.body;
    }
    ended_ = true;
    return fault;
  }
  std::string Visit(const std::string& path) const {
    testing::HttpClient client(node_.address());
    std::string fault;
    while (fault.empty() && !ended_) fault = VisitOnce(client, path);
    return fault;
  }

 private:
  static std::string UrlOf(int version) {
    return version % 4 == 0 ? "" : StrFormat("https://example.com/%d", version);
  }
  static boost::json::object Link(int version) {
    return {{"alias", "Sale"}, {"url", UrlOf(version)}};
  }

  std::string VisitOnce(const std::string& path) const {
    testing::HttpClient client(node_.address());
    return VisitOnce(client, path);
  }
  std::string VisitOnce(testing::HttpClient& client, const std::string& path) const {
    const int oldest = answered_;
    const Reply reply = client.Fetch({"GET", path});
    for (int version = oldest; version <= begun_; ++version) {
      if (reply.status == (version % 4 == 0 ? 404 : 302) &&
          reply.header("Location") == UrlOf(version))
        return "";
    }
    return StrFormat("%d %s after version %d", reply.status, reply.header("Location"), oldest);
  }

  const TestNode& node_;
  std::atomic<int> begun_ = 1;
  std::atomic<int> answered_ = 1;
  std::atomic<bool> ended_ = false;
};

TEST_CASE("Once an edit or a delete is answered, no visitor gets the old link",
          "[redirect][concurrent]") {
  const uint64_t hot_map_bytes = GENERATE(uint64_t{0}, kMiB);
  const TestNode node([&](node::Config& config) { config.hot_map_bytes = hot_map_bytes; });
  Race race(node);
  const std::vector<std::string> paths = {"/Sale", "/sale", "/SALE."};
  const auto faults =
      testing::InParallel(4, [&](int i) { return i == 3 ? race.Write() : race.Visit(paths[i]); });
  CHECK(faults == std::vector<std::string>(4));
}

TEST_CASE("A restart warms the links that were hot", "[redirect][concurrent]") {
  TestNode node;
  for (const char* alias : {"a", "b", "cold"}) node.Shorten({{"alias", alias}});
  const auto warmed = [&node] { return node.Statistic("/hot_map/warming") == "false"; };
  node.Restart();
  REQUIRE(testing::Eventually(warmed));
  for (const char* path : {"/a", "/B", "/unknown"}) node.Visit(path);

  node.Restart();
  REQUIRE(testing::Eventually(warmed));
  CHECK(node.Statistic("/hot_map/entries") == "2");
  CHECK(node.Visit("/a").status == 302);
  CHECK(node.Visit("/B").status == 302);
  CHECK(node.Statistic("/hot_map/misses") == "0");
  CHECK(node.Visit("/cold").status == 302);
  CHECK(node.Statistic("/hot_map/misses") == "1");
}

}  // namespace
}  // namespace terse::redirect
