// Which visits count, and as what.
#include <filesystem>
#include <numeric>

#include <catch2/catch.hpp>

#include "support/eventually.h"
#include "support/in_parallel.h"
#include "support/test_node.h"

namespace terse::redirect {
namespace {

using namespace std::chrono_literals;
using testing::kBrowser;
using testing::Reply;
using testing::TestNode;

Reply StatisticsOf(const TestNode& node, const std::string& code) {
  node.Settle();
  return node.Call({"GET", TestNode::LinkPath(code) + "/stats"});
}

void TrustProxies(node::Config& config) {
  config.redirect.trusted_proxies = {*IpNetwork::Parse("127.0.0.0/8"),
                                     *IpNetwork::Parse("192.0.2.0/24")};
}

TEST_CASE("HEAD, prefetches and previews are redirected, and counted apart", "[clicks]") {
  const TestNode node;
  node.Shorten({{"alias", "a"}});
  CHECK(node.Fetch({"HEAD", "/a", "", {{"User-Agent", kBrowser}}}).status == 302);
  CHECK(node.Click("/a", {{"Sec-Purpose", "prefetch;prerender"}}).status == 302);
  CHECK(node.Click("/a", {{"purpose", "prefetch"}}).status == 302);
  CHECK(node.Fetch({"GET", "/a", "", {{"User-Agent", "WhatsApp/2.23.20.0 A"}}}).status == 302);
  CHECK(node.Click("/a").status == 302);
  const Reply statistics = StatisticsOf(node, "a");
  CHECK(statistics.at("/clicks") == "1");
  CHECK(statistics.at("/bots") == "4");
  CHECK(statistics.at("/visitors") == "1");
  CHECK(statistics.at("/devices") == R"({"desktop":1})");
  CHECK(statistics.at("/referrers") == R"({"direct":1})");
  CHECK(node.Show("a").at("/clicks") == "1");
}

TEST_CASE("Each spelling of a name counts once, and a refusal not at all", "[clicks]") {
  const TestNode node;
  node.Shorten({{"alias", "Menu"}});
  node.Shorten({{"alias", "later"}, {"starts_at", "2040-01-01T00:00:00Z"}});
  for (const char* path : {"/menu", "/Menu/", "/Menu.", "/Menu?fbclid=x"}) {
    CHECK(node.Click(path).status == 302);
  }
  CHECK(node.Click("/later").status == 404);
  CHECK(node.Click("/none").status == 404);
  CHECK(node.Fetch({"POST", "/Menu"}).status == 405);
  CHECK(StatisticsOf(node, "menu").at("/clicks") == "4");
  CHECK(node.Statistic("/clicks/recorded") == "4");

  REQUIRE(node.Delete("Menu").status == 204);
  CHECK(node.Call({"GET", "/api/v1/links/Menu/stats"}).status == 404);
  CHECK(node.Call({"GET", "/api/v1/clicks"}).at("/items") == "[]");
  node.Shorten({{"alias", "Menu"}});
  CHECK(node.Show("Menu").at("/clicks") == "0");
  CHECK(StatisticsOf(node, "Menu").at("/clicks") == "0");
  CHECK(node.Call({"GET", "/api/v1/stats"}).at("/clicks") == "0");
}

TEST_CASE("A long Referer and a long User-Agent count", "[clicks]") {
  const TestNode node;
  node.Shorten({{"alias", "a"}});
  const std::string agent = kBrowser + std::string(" ") + std::string(700, '1');
  for (const std::string& referer :
       {"https://news.example/" + std::string(1'500, 'r'), "https://" + std::string(1'500, 'r')}) {
    CHECK(node.Fetch({"GET", "/a", "", {{"User-Agent", agent}, {"Referer", referer}}}).status ==
          302);
  }
  CHECK(StatisticsOf(node, "a").at("/referrers") == R"({"news.example":1,"unknown":1})");
}

TEST_CASE("X-Forwarded-For is believed only from a trusted proxy", "[clicks]") {
  TestNode node;
  node.Shorten({{"alias", "a"}});
  const testing::Headers forwarded = {{"X-Forwarded-For", "8.8.8.8, 89.160.20.130, 192.0.2.8"}};
  node.Click("/a", forwarded);
  CHECK(StatisticsOf(node, "a").at("/countries") == R"({"unknown":1})");
  CHECK(node.Statistic("/clicks/ignored_forwarding_headers") == "1");

  node.Restart(TrustProxies);
  node.Click("/a", forwarded);
  node.Click("/a", {{"X-Forwarded-For", "89.160.20.130"}, {"x-forwarded-for", "192.0.2.8"}});
  CHECK(StatisticsOf(node, "a").at("/countries") == R"({"SE":2,"unknown":1})");
  CHECK(node.Statistic("/clicks/ignored_forwarding_headers") == "0");
}

TEST_CASE("5,000 visits over 50 connections count exactly", "[clicks][concurrent]") {
  const uint64_t hot_map_bytes = GENERATE(true, false) ? kMiB : 0;
  CAPTURE(hot_map_bytes);
  TestNode node([hot_map_bytes](node::Config& config) {
    config.hot_map_bytes = hot_map_bytes;
    config.clicks.fold_clicks = 100;
  });
  node.Shorten({{"alias", "a"}});
  node.Restart();  // Cold, so that the first visits wait for one read together.
  const std::vector<int> redirects = testing::InParallel(50, [&node](int thread) {
    testing::HttpClient client(node.address());
    int count = 0;
    for (int i = 0; i < 100; ++i) {
      count += client.Fetch({"GET", "/a", "", {{"User-Agent", kBrowser}}}).status == 302 ? 1 : 0;
      if (thread == 0 && i % 40 == 0) node.Settle();
    }
    return count;
  });
  REQUIRE(std::reduce(redirects.begin(), redirects.end()) == 5'000);
  node.Restart();
  CHECK(node.Show("a").at("/clicks") == "5000");
  CHECK(StatisticsOf(node, "a").at("/clicks") == "5000");
}

TEST_CASE("A click shows by itself", "[clicks][concurrent]") {
  const TestNode node;
  node.Shorten({{"alias", "a"}});
  node.Click("/a");
  CHECK(testing::Eventually([&node] { return node.Show("a").at("/clicks") == "1"; }));
  CHECK(node.Call({"GET", "/api/v1/links/a/stats"}).at("/clicks") == "1");
  CHECK(node.Call({"GET", "/api/v1/links/a/clicks"}).at("/items/0/code") == "a");
}

// The write-ahead log is not compressed, and all that is stored passes through it.
TEST_CASE("No file has a visitor's address, user agent or referring page", "[clicks]") {
  const TestNode node(TrustProxies);
  const auto stored = [&node](std::string_view bytes) {
    return std::ranges::any_of(
        std::filesystem::recursive_directory_iterator(node.data_dir()), [bytes](const auto& file) {
          return file.is_regular_file() &&
                 ReadFile(file.path(), kGiB).value_or("").find(bytes) != std::string::npos;
        });
  };
  node.Shorten({{"alias", "a"}});
  node.Click("/a", {{"X-Forwarded-For", "89.160.20.130"},
                    {"Referer", "https://telltale.example/private-page"}});
  REQUIRE(testing::Eventually([&node] { return node.Show("a").at("/clicks") == "1"; }));
  REQUIRE(stored("telltale.example"));
  for (int round = 0; round < 2; ++round) {
    for (const char* secret :
         {"89.160.20.130", "\xff\x59\xa0\x14\x82", "Gecko/20100101", "private-page"}) {
      CHECK_FALSE(stored(secret));
    }
    node.Settle();
  }
}

}  // namespace
}  // namespace terse::redirect
