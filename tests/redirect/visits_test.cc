// From a destination and a name, as given to the API, to what a visitor gets.
#include <string>
#include <vector>

#include <catch2/catch.hpp>

#include "support/test_node.h"
#include "terse/base/text.h"

namespace terse::redirect {
namespace {

using Catch::Contains;
using testing::Reply;
using testing::TestNode;
using Pairs = std::vector<std::pair<std::string, std::string>>;

TEST_CASE("Location is the destination, after a create, an edit and a restart",
          "[redirect][concurrent]") {
  Pairs rows = {
      {"https://bücher.example/größe", "https://xn--bcher-kva.example/gr%C3%B6%C3%9Fe"},
      {" https://example.com/a b\r\n", "https://example.com/a%20b"},
      {"example.com/page", "https://example.com/page"},
      {"https:/example.com/page", "https://example.com/page"},
  };
  for (const std::string& same : std::vector<std::string>{
           "https://example.com/annual%20report?r=a%3D1%26b%3D2",
           "https://example.com/?sig=ab%2Bcd%3D&q=red+shoes",
           "https://example.com/list?f[size]=m&id[]=4&id[]=9",
           "https://example.com/editor?v=2#doc/7?mode=read",
           "mailto:help@example.com?subject=Order%2042",
           "tel:+15555550100",
           "zoommtg://zoom.example/join?confno=1",
           "https://example.com/" + std::string(20'000, 'a'),
           "https://example.com/" + std::string((32 * kKiB) - 20, 'a'),
       }) {
    rows.emplace_back(same, same);
  }
  TestNode node([](node::Config& config) { config.links.app_schemes = {"zoommtg"}; });
  const std::string moved = node.Shorten();
  Pairs made;
  for (const auto& [url, location] : rows) {
    INFO(Quote(url));
    const std::string code = node.Shorten({{"url", url}});
    CHECK(node.Visit("/" + code).header("Location") == location);
    CHECK(node.Edit(code, {{"title", "edited"}}).status == 200);
    CHECK(node.Edit(moved, {{"url", url}}).status == 200);
    CHECK(node.Visit("/" + moved).header("Location") == location);
    made.emplace_back(code, location);
  }
  node.Restart();
  for (const auto& [code, location] : made)
    CHECK(node.Visit("/" + code).header("Location") == location);
  CHECK(node.Show(made[0].first).at("/url") == "https://bücher.example/größe");
  CHECK(node.Show(made[1].first).at("/url") == "https://example.com/a b");
}

TEST_CASE("What a browser must not be sent to is refused at create and edit",
          "[redirect][concurrent]") {
  const Pairs rows = {
      {"javascript:alert(1)", "javascript"},
      {"data:text/html,hi", "data"},
      {"file:///notes.txt", "file"},
      {"zoommtg://zoom.example/join", "listed app scheme"},
      {"https://example.com/a\r\nSet-Cookie: a=b", "line break"},
      {"https://example.com/" + std::string(32 * kKiB, 'a'), "too long"},
      {"https://example.com/" + std::string(11'000, ' ') + "a", "too long"},
      {"https://example.com:99999/", "port"},
  };
  const TestNode node;
  const std::string code = node.Shorten();
  for (const auto& [url, cause] : rows) {
    for (const Reply& reply : {node.Create({{"url", url}}), node.Edit(code, {{"url", url}})}) {
      CHECK(reply.status == 422);
      CHECK_THAT(reply.at("/detail"), Catch::StartsWith("url: ") && Contains(cause));
    }
  }
}

TEST_CASE("A link may lead to another, but not round in a loop", "[redirect][concurrent]") {
  const TestNode node;
  const std::string code = node.Shorten();
  node.Shorten({{"alias", "a"}, {"url", "https://s.example/b"}});
  node.Shorten({{"alias", "c"}, {"url", "https://s.example/" + code}});
  for (const Reply& reply : {
           node.Create({{"alias", "self"}, {"url", "https://S.example/Self/?x"}}),
           node.Create({{"alias", "b"}, {"url", "s.example/a"}}),
           node.Edit(code, {{"url", "http://s.example/" + code}}),
           node.Edit(code, {{"url", "https://s.example/c"}}),
       }) {
    CHECK(reply.status == 422);
    CHECK_THAT(reply.at("/detail"), Contains("loop"));
  }
}

TEST_CASE("An alias is found however a visitor spells it", "[redirect][concurrent]") {
  const TestNode node;
  node.Shorten({{"alias", "Menu"}});
  node.Shorten({{"alias", "Café"}});
  for (const char* path : {"/Menu", "/menu", "/Menu/", "/Menu.", "/MENU).", "/Menu?fbclid=x",
                           "/M%65nu", "/Menu%E3%80%82", "/caf%C3%A9", "/CAFE%CC%81", "/café"}) {
    CAPTURE(path);
    CHECK(node.Visit(path).header("Location") == "https://example.com/");
  }
  CHECK(node.Create({{"alias", "menu"}}).status == 409);
  CHECK(node.Create({{"alias", "cafe\u0301"}}).status == 409);

  std::string code = node.Shorten();
  CHECK(node.Visit("/" + code + ".").status == 302);
  std::ranges::transform(code, code.begin(), [](char c) { return std::tolower(c); });
  CHECK(node.Visit("/" + code).status == 404);
}

TEST_CASE("An alias is either refused or reachable", "[redirect][concurrent]") {
  const TestNode node;
  for (const std::string& alias :
       std::vector<std::string>{"메뉴", "🎈", "👩‍💻", "a/b", "a+b", "@me", "v1.2", "apis",
                                std::string(100, 'x')}) {
    CAPTURE(alias);
    const Reply created = node.Create({{"alias", alias}});
    REQUIRE(created.status == 201);
    CHECK(node.Visit(created.at("/short_url").substr(std::string("https://s.example").size()))
              .status == 302);
    CHECK(node.Call({"GET", created.header("Location")}).at("/code") == alias);
    CHECK(node.Delete(alias).status == 204);
  }
  const Pairs refused = {
      {"api", "reserved"},        {"API/x", "reserved"},
      {"robots.txt", "reserved"}, {"healthz", "reserved"},
      {"-", "reserved"},          {"a.", "may not end"},
      {"a/", "may not end"},      {"a+", "may not end"},
      {"a b", "may not contain"}, {"a?b", "may not contain"},
      {"a#b", "may not contain"}, {"100%", "may not contain"},
      {"a/../b", "segment"},      {std::string(101, 'x'), "100"},
  };
  for (const auto& [alias, cause] : refused) {
    const Reply reply = node.Create({{"alias", alias}});
    CHECK(reply.status == 422);
    CHECK_THAT(reply.at("/detail"), Catch::StartsWith("alias: ") && Contains(cause));
  }
}

TEST_CASE("A visit is a GET or a HEAD, and anything unknown gets a page",
          "[redirect][concurrent]") {
  const TestNode node;
  node.Shorten({{"alias", "a"}});
  for (const char* method : {"GET", "HEAD"}) {
    const Reply reply = node.Fetch({method, "/a"});
    CHECK(reply.status == 302);
    CHECK(reply.header("Location") == "https://example.com/");
    CHECK(reply.header("Cache-Control") == "no-store");
  }
  const Reply posted = node.Fetch({"POST", "/a", "x"});
  CHECK(posted.status == 405);
  CHECK(posted.header("Allow") == "GET, HEAD");
  CHECK(node.Fetch({"GET", "/a", std::string(kMiB, 'x')}).status == 413);
  for (const std::string path : {"/a", "/healthz"}) {  // Refused long before the body would end.
    testing::HttpClient client(node.address());
    client.Send("GET " + path + " HTTP/1.1\r\nHost: s\r\nTransfer-Encoding: chunked\r\n\r\n");
    client.Send("800000\r\n" + std::string(100'000, 'x'));
    CHECK(client.Receive().status == 413);
  }
  CHECK_THAT(node.Visit("/robots.txt").body, Contains("Disallow: /api/"));

  for (const std::string& path :
       std::vector<std::string>{"/", "/b", "/favicon.ico", "/%FF%00%", "/<b>x", "/a/b",
                                "/" + std::string(30'000, 'a')}) {
    INFO(Quote(path));
    const Reply reply = node.Visit(path);
    CHECK(reply.status == 404);
    CHECK(reply.header("Content-Type") == "text/html; charset=utf-8");
    CHECK(reply.header("Cache-Control") == "no-store");
    CHECK_THAT(reply.body, Contains("There is no link here") && !Contains("<b>"));
  }
}

}  // namespace
}  // namespace terse::redirect
