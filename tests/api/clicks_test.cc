// The routes for statistics and single clicks.
#include <algorithm>

#include <boost/json.hpp>
#include <catch2/catch.hpp>

#include "api/problem.h"
#include "support/test_node.h"
#include "terse/base/text.h"

namespace terse::api {
namespace {

using namespace std::chrono_literals;
using testing::HttpClient;
using testing::HttpRequest;
using testing::Reply;
using testing::TestNode;

Reply Get(const TestNode& node, const std::string& path) {
  return node.Call({"GET", "/api/v1" + path});
}

// One member of each item, over every page.
std::string Column(const TestNode& node, const std::string& path, const std::string& member) {
  std::string values;
  for (std::string cursor; cursor != "null";) {
    const Reply page = Get(node, StrFormat("%s&cursor=%s", path, cursor));
    REQUIRE(page.status == 200);
    const boost::json::value body = page.json();
    for (const auto& item : body.at("items").as_array()) values += item.at(member).as_string();
    cursor = page.at("/next_cursor");
  }
  return values;
}

// Joins the chunks at the start of `bytes`, and leaves what follows the last.
std::string TakeChunks(std::string_view& bytes, int& chunks) {
  std::string body;
  for (;; ++chunks) {
    const size_t line = bytes.find("\r\n");
    const size_t size = std::stoul(std::string(bytes.substr(0, line)), nullptr, 16);
    body += bytes.substr(line + 2, size);
    REQUIRE(bytes.substr(line + 2 + size, 2) == "\r\n");
    bytes.remove_prefix(line + size + 4);
    if (size == 0) return body;
  }
}

TEST_CASE("Days and dates are those of the zone", "[api][clicks]") {
  TestNode node;
  node.clock().Set(*ParseTime("2031-05-02T02:00:00Z"));
  node.Shorten({{"alias", "메뉴"}});
  node.Click("/" + PercentEncode("메뉴"));
  node.Settle();
  const std::string path = "/links/" + PercentEncode("메뉴") + "/stats?";
  CHECK(Get(node, path + "tz=America/Chicago").at("/series") ==
        R"([{"start":"2031-05-01T00:00:00-05:00","clicks":1}])");
  CHECK(Get(node, path + "tz=Asia/Kolkata&interval=hour").at("/series") ==
        R"([{"start":"2031-05-02T07:00:00+05:30","clicks":1}])");
  for (const auto& [query, clicks] : std::vector<std::pair<std::string, std::string>>{
           {"from=2031-05-01&to=2031-05-01&tz=America/Chicago", "1"},
           {"from=2031-05-01&to=2031-05-01", "0"},
           {"from=2031-05-02&tz=Etc/GMT+5", "0"},
           {"from=2031-05-02T04:00:00+02:00", "1"},
           {"from=2031-05-02T02:00:00.001Z", "0"},
           {"to=2031-05-02T02:00:00Z", "0"},
           {"to=1970-01-01T00:00:00Z", "0"},
           {"from=9999-01-01", "0"},
       }) {
    CAPTURE(query);
    CHECK(Get(node, path + query).at("/clicks") == clicks);
  }
}

TEST_CASE("Links, tags and all links have statistics, rankings and lists", "[api][clicks]") {
  TestNode node;
  node.Shorten({{"alias", "a"}, {"tags", boost::json::array{"Food"}}});
  node.Shorten({{"alias", "b"}});
  node.Shorten({{"alias", "c"}, {"tags", boost::json::array{"food"}}});
  node.Shorten({{"alias", "d"}});
  for (const char* path : {"/b", "/a", "/b", "/c", "/b", "/a"}) {
    node.Click(path);
    node.clock().Advance(1s);
  }
  node.Settle();
  CHECK(Get(node, "/stats").at("/clicks") == "6");
  CHECK(Get(node, "/stats?top=1").at("/top_links/0/code") == "b");
  CHECK(Get(node, "/stats?top=1").at("/top_links/1") == "(absent)");
  CHECK(Get(node, "/stats?tag=FOOD").at("/clicks") == "3");
  CHECK(Get(node, "/stats?tag=none").at("/clicks") == "0");
  CHECK(Column(node, "/links?sort=clicks&limit=1", "code") == "bacd");
  CHECK(Column(node, "/links?sort=clicks&tag=food", "code") == "ac");
  CHECK(Column(node, "/clicks?limit=4", "code") == "abcbab");
  CHECK(Column(node, "/clicks?limit=1&tag=food", "code") == "aca");
  CHECK(Column(node, "/links/b/clicks?from=2031-01-01T00:00:01Z", "code") == "bb");
  CHECK(node.Edit("b", {{"title", "t"}}).at("/clicks") == "3");
  CHECK(Get(node, "/links").at("/items/2/clicks") == "3");
}

TEST_CASE("A bad parameter of a click route is named", "[api][clicks]") {
  const TestNode node;
  for (const auto& [path, cause] : std::vector<std::pair<std::string, std::string>>{
           {"/stats?from=yesterday", "from:"},
           {"/stats?to=2031-02-30", "to:"},
           {"/stats?from=2031-02-02&to=2031-02-01", "later than from"},
           {"/stats?interval=week", "interval:"},
           {"/stats?interval=hour&from=2001-01-01", "points"},
           {"/stats?tz=America/Chicgo", "America/Chicago"},
           {"/stats?top=-1", "top:"},
           {"/stats?domain=other.example", "domain"},
           {"/links/a/stats?tag=x", "tag"},
           {"/clicks?format=xml", "format:"},
           {"/clicks?format=csv&limit=5", "no limit"},
           {"/clicks?cursor=x", "cursor:"},
           {"/links?sort=name", "sort:"},
           {"/links?sort=clicks&cursor=0000000000000001", "cursor:"},
       }) {
    CAPTURE(path);
    CheckProblem(Get(node, path), 422, cause);
  }
  CheckProblem(Get(node, "/links/none/clicks?format=csv"), 404, "none");
}

TEST_CASE("An export gives a spreadsheet no formula", "[api][clicks]") {
  const TestNode node;
  node.Shorten({{"alias", "=x,y"}});
  node.Click("/=x,y", {{"Referer", "https://a.example/"}});
  node.Settle();
  const Reply csv = Get(node, "/clicks?format=csv");
  CHECK(csv.header("Content-Type") == "text/csv; charset=utf-8");
  CHECK(csv.body ==
        "time,code,bot,country,device,browser,system,referrer,region\r\n"
        "2031-01-01T00:00:00Z,\"'=x,y\",false,unknown,desktop,Firefox,Linux,a.example,local\r\n");
  const Reply lines = Get(node, "/clicks?format=jsonl");
  CHECK(lines.at("/code") == "=x,y");
  CHECK(lines.body == Get(node, "/clicks").at("/items/0") + "\n");
}

TEST_CASE("A long export is streamed, with every click once", "[api][clicks]") {
  constexpr int kClicks = 52'000;
  constexpr int kPipelined = 400;
  TestNode node;
  node.Shorten({{"alias", "a"}});
  HttpClient client(node.address());
  std::string visits;
  for (int i = 0; i < kPipelined; ++i) visits += HttpRequest{"GET", "/a"}.Bytes();
  for (int sent = 0; sent < kClicks; sent += kPipelined) {
    client.Send(visits);
    for (int i = 0; i < kPipelined; ++i) client.Receive();
    if (sent % 3 == 0) node.clock().Advance(1ms);
  }
  node.Settle();
  const auto request = [&node](const std::string& method, const std::string& version) {
    return StrFormat("%s /api/v1/clicks?format=csv HTTP/%s\r\n", method, version) +
           StrFormat("Host: s.example\r\nAuthorization: Bearer %s\r\n\r\n", node.admin_key());
  };

  client.Send(request("HEAD", "1.1") + request("GET", "1.1") +
              HttpRequest{"GET", "/healthz", "", {{"Connection", "close"}}}.Bytes());
  CHECK(client.Receive(/*to_head=*/true).status == 200);
  REQUIRE(client.Receive().header("Transfer-Encoding") == "chunked");
  const std::string bytes = client.ReadToEnd();
  std::string_view rest = bytes;
  int chunks = 0;
  const std::string body = TakeChunks(rest, chunks);
  CHECK(chunks > 1);
  CHECK(std::ranges::count(body, '\n') == 1 + kClicks);
  CHECK(rest.starts_with("HTTP/1.1 200"));

  HttpClient old(node.address());
  old.Send(request("GET", "1.0"));
  CHECK(old.Receive().header("Transfer-Encoding").empty());
  CHECK((old.ReadToEnd() == body));
}

}  // namespace
}  // namespace terse::api
