// Creating, reading, listing, editing and deleting links, and what is refused.
#include <algorithm>
#include <string>
#include <vector>

#include <boost/json.hpp>
#include <catch2/catch.hpp>

#include "problem.h"
#include "support/in_parallel.h"
#include "support/test_node.h"
#include "terse/base/text.h"

namespace terse::api {
namespace {

namespace json = boost::json;
using namespace std::chrono_literals;
using testing::HttpRequest;
using testing::Reply;
using testing::TestNode;
using Codes = std::vector<std::string>;

Codes CodesOf(const Reply& page) {
  const json::value list = page.json();
  Codes codes;
  for (const json::value& link : list.at("items").as_array())
    codes.emplace_back(link.at("code").as_string());
  return codes;
}

TEST_CASE("A link comes back with every field, also after a restart", "[api][concurrent]") {
  TestNode node;
  node.clock().Advance(1s);
  const Reply created = node.Call({"POST", "/api/v1/links", R"({
    "url": "https://example.com/a", "alias": "Docs/Größe", "title": "Party 🎈 \"1\"",
    "description": "a\nb\\", "tags": [" Sale ", "sale", "q1"], "starts_at": "2031-01-01T06:00:00+05:30",
    "expires_at": "2032-01-01T00:00:00.250Z", "redirect_status": 308, "cache_seconds": 0,
    "domain": "S.example", "owner": "admin"})"});
  CHECK(created.status == 201);
  CHECK(created.json() == json::parse(R"({
    "code": "Docs/Größe", "short_url": "https://s.example/Docs/Gr%C3%B6%C3%9Fe",
    "url": "https://example.com/a", "alias": "Docs/Größe", "domain": "s.example",
    "title": "Party 🎈 \"1\"", "description": "a\nb\\", "tags": ["Sale", "q1"],
    "starts_at": "2031-01-01T00:30:00Z", "expires_at": "2032-01-01T00:00:00.250Z",
    "redirect_status": 308, "cache_seconds": 0, "owner": "admin", "state": "scheduled",
    "region": "local", "durable": true, "created_at": "2031-01-01T00:00:01Z",
    "updated_at": "2031-01-01T00:00:01Z", "clicks": 0})"));

  node.Restart();
  const Reply read = node.Call({"GET", created.header("Location")});
  CHECK(read.body == created.body);
  CHECK(read.header("ETag") == created.header("ETag"));
  CHECK(read.header("Cache-Control") == "no-store");
  CHECK(node.Call({"HEAD", created.header("Location")}).header("Content-Length") ==
        std::to_string(read.body.size()));
}

TEST_CASE("A generated code has the length that is set or asked for", "[api][concurrent]") {
  TestNode node;
  CHECK_THAT(node.Shorten(), Catch::Matches("(?=.*[0-9])(?=.*[a-z])(?=.*[A-Z])[0-9a-zA-Z]{7}"));
  CHECK(node.Shorten({{"length", 20}}).size() == 20);
  CHECK(node.Create({{"alias", ""}}).at("/alias") == "null");
  node.Restart([](node::Config& config) { config.links.code_length = 9; });
  CHECK(node.Shorten().size() == 9);
}

TEST_CASE("A body that is not a JSON object is refused with the cause", "[api][concurrent]") {
  const TestNode node;
  const std::vector<std::pair<std::string, std::string>> rows = {
      {"", "empty"},
      {"url=https://example.com", "not valid JSON"},
      {R"({"url": "https://example.com")", "not valid JSON"},
      {R"({"url": "https://example.com"} {})", "not valid JSON"},
      {R"({"title": "\ud800"})", "not valid JSON"},
      {"{\"title\": \"caf\xE9\"}", "UTF-8"},
      {"[]", "must be a JSON object"},
      {std::string(100'000, '['), "nested"},
  };
  const std::string link = TestNode::LinkPath(node.Shorten());
  for (const auto& [body, cause] : rows) {
    for (const char* path : {"/api/v1/links", "/api/v1/batch/links", "/api/v1/keys"}) {
      CheckProblem(node.Call({"POST", path, body}), 400, cause);
    }
    CheckProblem(node.Call({"PATCH", link, body}), 400, cause);
  }
  CHECK(node.Call({"POST", "/api/v1/links", "\xEF\xBB\xBF{\"url\": \"example.com\"}\r\n"}).status ==
        201);
}

TEST_CASE("An invalid field is refused by name, and nothing is stored", "[api][concurrent]") {
  const TestNode node;
  const std::vector<std::pair<std::string, std::string>> rows = {
      {R"({"url": null})", "url: the URL is empty"},
      {R"({"url": 5})", "url: must be a string"},
      {R"({"titel": "x"})", R"(unknown field "titel"; the nearest is "title")"},
      {R"({"title": "a\u0000"})", "title: contains a NUL"},
      {R"({"title": ")" + std::string(1'001, 't') + "\"}", "title: has 1001 characters"},
      {R"({"description": ")" + std::string(10'001, 'd') + "\"}", "description: has 10001"},
      {R"({"tags": "a"})", "tags: must be an array of strings"},
      {R"({"tags": [1]})", "tags: must be an array of strings"},
      {R"({"tags": [" "]})", "tags: a tag is empty"},
      {R"({"expires_at": "2031-05-01"})", "expires_at: must be an RFC 3339 time"},
      {R"({"expires_at": "2031-05-01T12:00:00"})", "expires_at: must be an RFC 3339 time"},
      {R"({"expires_at": "2031-02-30T12:00:00Z"})", "expires_at: must be an RFC 3339 time"},
      {R"({"starts_at": 1935000000})", "starts_at: must be an RFC 3339 time"},
      {R"({"starts_at": "2032-01-01T00:00:00Z", "expires_at": "2032-01-01T00:00:00Z"})", "later"},
      {R"({"redirect_status": 200})", "redirect_status: must be 301"},
      {R"({"redirect_status": 65838})", "redirect_status: must be 301"},
      {R"({"redirect_status": "302"})", "redirect_status: must be a whole number"},
      {R"({"cache_seconds": -1})", "cache_seconds: must be a whole number"},
      {R"({"cache_seconds": 1.5})", "cache_seconds: must be a whole number"},
      {R"({"cache_seconds": 1e30})", "cache_seconds: must be a whole number"},
      {R"({"cache_seconds": 31536001})", "cache_seconds: must be at most"},
      {R"({"length": 3})", "length"},
      {R"({"length": 65})", "length"},
      {R"({"reuse": "yes"})", "reuse"},
      {R"({"domain": "other.example"})", "domain: "},
      {R"({"owner": "bob"})", "owner"},
  };
  const Reply before = node.Create({{"alias", "kept"}});
  for (const auto& [fields, cause] : rows) {
    CheckProblem(node.Create(json::parse(fields).as_object()), 422, cause);
    CheckProblem(node.Call({"PATCH", "/api/v1/links/kept", fields}), 422, cause);
  }
  CheckProblem(node.Call({"POST", "/api/v1/links", "{}"}), 422, "url: is required");
  CheckProblem(node.Create({{"length", 8}, {"alias", "a"}}), 422, "length: applies to");
  CheckProblem(node.Edit("kept", {{"alias", "other"}}), 422, "never changes");
  CHECK(node.Show("kept").body == before.body);
  CHECK(node.Statistic("/links") == "1");
}

TEST_CASE("A wrong route, parameter or header is refused with the cause", "[api][concurrent]") {
  const TestNode node;
  node.Shorten({{"alias", "a"}});
  const std::string link = R"({"url": "example.com"})";
  struct Row {
    HttpRequest request;
    int status;
    std::string cause;
  };
  const std::vector<Row> rows = {
      {{"GET", "/api/v2/links"}, 404, "openapi.json"},
      {{"GET", "/api/v1/links/"}, 404, "no route"},
      {{"GET", "/api/v1/links/b"}, 404, "no link \"b\""},
      {{"GET", "/api/v1/links/%FF%00"}, 404, "no link"},
      {{"PATCH", "/api/v1/links/b", "{}"}, 404, "no link"},
      {{"DELETE", "/api/v1/links/b"}, 404, "no link"},
      {{"PUT", "/api/v1/links/a"}, 405, "GET, HEAD, PATCH, DELETE"},
      {{"GET", "/api/v1/links?limt=1"}, 422, "the nearest is \"limit\""},
      {{"GET", "/api/v1/links?limit=1&limit=2"}, 422, "limit: given more than once"},
      {{"GET", "/api/v1/links?limit=0"}, 422, "limit: "},
      {{"GET", "/api/v1/links?limit=1001"}, 422, "limit: "},
      {{"GET", "/api/v1/links?cursor=2"}, 422, "cursor: "},
      {{"GET", "/api/v1/links?domain=b.example"}, 422, "domain: "},
      {{"DELETE", "/api/v1/links/a?domain=b.example"}, 422, "domain: "},
      {{"DELETE", "/api/v1/links/a?ack=memory"}, 422, "ack: "},
      {{"PATCH", "/api/v1/links/a?ack=memory", "{}"}, 422, "ack: "},
      {{"POST", "/api/v1/links?ack=replica", link}, 422, "second region"},
      {{"POST", "/api/v1/links?ack=fast", link}, 422, "ack: "},
      {{"POST", "/api/v1/links", link, {{"Idempotency-Key", std::string(256, 'k')}}}, 422, "255"},
      {{"POST", "/api/v1/links", link, {{"Content-Encoding", "gzip"}}}, 400, "compressed"},
      {{"POST", "/api/v1/links", link + std::string(512 * kKiB, ' ')}, 413, "512KiB"},
      {{"POST", "/api/v1/batch/links", "{}"}, 422, "links: must be an array"},
  };
  for (const Row& row : rows) {
    INFO(row.request.method << ' ' << row.request.target);
    CheckProblem(node.Call(row.request), row.status, row.cause);
  }
  CHECK(node.Call({"PUT", "/api/v1/links"}).header("Allow") == "POST, GET, HEAD");
  CHECK(node.Show("a").status == 200);
}

TEST_CASE("An edit changes what it names, and null clears", "[api][concurrent]") {
  TestNode node;
  const Reply created = node.Create({{"alias", "Menu"},
                                     {"title", "Old"},
                                     {"description", "Kept"},
                                     {"tags", json::array{"a"}},
                                     {"redirect_status", 301},
                                     {"expires_at", "2032-01-01T00:00:00Z"}});
  node.clock().Advance(1h);
  const Reply edited = node.Edit(
      "menu",
      {{"title", "New"}, {"tags", nullptr}, {"redirect_status", nullptr}, {"expires_at", nullptr}});

  json::object expected = created.json().as_object();
  expected["title"] = "New";
  expected["tags"] = json::array();
  expected["redirect_status"] = expected["expires_at"] = nullptr;
  expected["updated_at"] = "2031-01-01T01:00:00Z";
  CHECK(edited.json() == expected);
  CHECK(node.Show("Menu").body == edited.body);
  CHECK(edited.header("ETag") != created.header("ETag"));
  CHECK(node.Edit("Menu", {{"title", "New"}}).header("ETag") == edited.header("ETag"));
}

TEST_CASE("If-Match lets one of several editors win", "[api][concurrent]") {
  const TestNode node;
  const std::string first = node.Create({{"alias", "a"}}).header("ETag");
  const auto edit = [&node](const std::string& tag, int title) {
    return node.Call(
        {"PATCH", "/api/v1/links/a", StrFormat(R"({"title": "%d"})", title), {{"If-Match", tag}}});
  };
  const auto replies = testing::InParallel(8, [&](int i) { return edit(first, i); });
  CHECK(std::ranges::count(replies, 200, &Reply::status) == 1);
  CHECK(std::ranges::count(replies, 412, &Reply::status) == 7);

  const auto current = [&node] { return node.Show("a").header("ETag"); };
  CHECK(edit("*", 10).status == 200);
  CHECK(edit("W/" + current(), 11).status == 200);
  CHECK(edit(first + ", " + current(), 12).status == 200);
  CheckProblem(edit("\"nonsense\"", 13), 412, "If-Match");
  CheckProblem(node.Call({"DELETE", "/api/v1/links/a", "", {{"If-Match", first}}}), 412,
               "If-Match");
  CHECK(node.Call({"DELETE", "/api/v1/links/a", "", {{"If-Match", current()}}}).status == 204);
  CHECK(node.Show("a").status == 404);
}

TEST_CASE("Pages list each link once, newest first, while links come and go", "[api][concurrent]") {
  const TestNode node;
  for (const char* alias : {"a", "b", "c", "d", "e", "f"}) node.Shorten({{"alias", alias}});
  const auto after = [&node](const Reply& page) {
    return node.Call({"GET", "/api/v1/links?limit=2&cursor=" + page.at("/next_cursor")});
  };
  const Reply first = node.Call({"GET", "/api/v1/links?limit=2&domain=s.example"});
  CHECK(CodesOf(first) == Codes{"f", "e"});
  node.Shorten({{"alias", "g"}});
  node.Delete("d");
  node.Edit("a", {{"title", "edited"}});
  const Reply second = after(first);
  CHECK(CodesOf(second) == Codes{"c", "b"});
  CHECK(CodesOf(after(second)) == Codes{"a"});
  CHECK(after(second).at("/next_cursor") == "null");
}

TEST_CASE("A list by tag follows edits and deletes", "[api][concurrent]") {
  const TestNode node;
  for (const char* alias : {"a", "b", "c"})
    node.Shorten({{"alias", alias}, {"tags", json::array{"Q1 Größe"}}});
  node.Shorten({{"alias", "d"}, {"tags", json::array{"Q1"}}});
  const auto tagged = [&node](const std::string& tag) {
    return CodesOf(node.Call({"GET", "/api/v1/links?tag=" + tag}));
  };
  CHECK(tagged("q1+gr%C3%B6%C3%9Fe") == Codes{"c", "b", "a"});
  node.Edit("b", {{"tags", json::array{"q1"}}});
  node.Delete("c");
  CHECK(tagged("Q1%20GR%C3%96SSE") == Codes{"a"});
  CHECK(tagged("q1") == Codes{"d", "b"});
  CHECK(tagged("q").empty());
  CHECK(tagged("%FF").empty());
}

TEST_CASE("A batch answers for each link, in order", "[api][concurrent]") {
  const TestNode node;
  const Reply reply = node.Call({"POST", "/api/v1/batch/links", R"({"links": [
    {"url": "example.com/1", "alias": "one"}, {"url": "example.com/2", "alias": "ONE"},
    {"url": "javascript:1"}, 7, {"url": "example.com/3", "reuse": true},
    {"url": "example.com/3", "reuse": true}]})"});
  CHECK(reply.status == 200);
  int index = 0;
  for (const char* status : {"201", "409", "422", "422", "201", "200"}) {
    CHECK(reply.at(StrFormat("/results/%d/status", index++)) == status);
  }
  CHECK_THAT(reply.at("/results/2/error/detail"), Catch::Contains("javascript"));
  CHECK(reply.at("/results/5/link") == reply.at("/results/4/link"));
  CHECK(node.Visit("/one").header("Location") == "https://example.com/1");
  CHECK(node.Statistic("/links") == "2");
  CHECK(node.Call({"POST", "/api/v1/batch/links", R"({"links": []})"}).at("/results") == "[]");
}

TEST_CASE("A batch and a page hold up to 1,000 links", "[api][concurrent]") {
  const TestNode node;
  const auto post = [&node](size_t count) {
    const json::array links(count, json::object{{"url", "example.com"}});
    return node.Call(
        {"POST", "/api/v1/batch/links", json::serialize(json::object{{"links", links}})});
  };
  CheckProblem(post(1'001), 422, "the limit is 1000");
  CHECK(post(1'000).at("/results/999/status") == "201");
  CHECK(CodesOf(node.Call({"GET", "/api/v1/links"})).size() == 50);
  CHECK(CodesOf(node.Call({"GET", "/api/v1/links?limit=1000"})).size() == 1'000);

  std::string zeros = R"({"links": [0)";
  while (zeros.size() < 12 * kMiB) zeros += ",0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0";
  CheckProblem(node.Call({"POST", "/api/v1/batch/links", zeros + "]}"}), 413, "too many values");
}

}  // namespace
}  // namespace terse::api
