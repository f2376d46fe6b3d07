// When a create is answered, and what repeating one does: ack, Idempotency-Key and reuse.
#include <algorithm>
#include <set>
#include <string>

#include <catch2/catch.hpp>

#include "problem.h"
#include "support/eventually.h"
#include "support/in_parallel.h"
#include "support/test_node.h"

namespace terse::api {
namespace {

using namespace std::chrono_literals;
using testing::HttpRequest;
using testing::InParallel;
using testing::Reply;
using testing::TestNode;

HttpRequest Keyed(const std::string& key, const std::string& body,
                  const std::string& path = "/api/v1/links") {
  return {"POST", path, body, {{"Idempotency-Key", key}}};
}

TEST_CASE("With ack=memory a link redirects at once, and becomes durable", "[api][concurrent]") {
  const TestNode node;
  const Reply accepted = node.Create({}, "?ack=memory");
  const std::string code = accepted.at("/code");
  CHECK(accepted.status == 202);
  CHECK(node.Visit("/" + code).status == 302);
  CHECK(testing::Eventually([&] { return node.Show(code).at("/durable") == "true"; }));

  CheckProblem(node.Create({{"alias", "a"}}, "?ack=memory"), 422, "generated codes");
  const Reply batch =
      node.Call({"POST", "/api/v1/batch/links?ack=memory",
                 R"({"links": [{"url": "example.com"}, {"url": "example.com", "alias": "a"}]})"});
  CHECK(batch.at("/results/0/status") == "202");
  CHECK(batch.at("/results/1/status") == "422");
}

TEST_CASE("A default of ack=memory leaves aliases and edits on the disk", "[api][concurrent]") {
  const TestNode node([](node::Config& config) { config.ack = store::Ack::kMemory; });
  CHECK(node.Create().status == 202);
  for (const Reply& reply : {node.Create({}, "?ack=disk"), node.Create({{"alias", "a"}})}) {
    CHECK(reply.status == 201);
    CHECK(reply.at("/durable") == "true");
  }
  CHECK(node.Edit("a", {{"title", "t"}}).at("/durable") == "true");
}

TEST_CASE("An Idempotency-Key gives the same reply for 24 hours", "[api][concurrent]") {
  const HttpRequest request =
      GENERATE(Keyed("k", R"({"url": "example.com", "title": "t"})"),
               Keyed("k", R"({"url": "example.com", "alias": "a"})"),
               Keyed("k", R"({"links": [{"url": "example.com"}, {"url": "data:,"}]})",
                     "/api/v1/batch/links"));
  CAPTURE(request.body);
  TestNode node;
  const auto replies = InParallel(20, [&](int /*i*/) { return node.Call(request); });
  const Reply& first = replies.front();
  CHECK(first.status == (request.target == "/api/v1/links" ? 201 : 200));
  for (const Reply& reply : replies) {
    CHECK(reply.status == first.status);
    CHECK(reply.body == first.body);
  }
  node.clock().Advance(24h - 1s);
  node.Restart();
  CHECK(node.Call(request).body == first.body);
  CHECK(node.Statistic("/links") == "1");

  const HttpRequest other = Keyed("k", R"({"url": "example.org"})");
  CheckProblem(node.Call(other), 422, "different body");
  node.clock().Advance(1s);
  const Reply renewed = node.Call(other);
  CHECK(renewed.status == 201);
  CHECK(node.Call(other).body == renewed.body);
}

TEST_CASE("A repeat is known by its meaning, and undoes nothing", "[api][concurrent]") {
  const TestNode node;
  CHECK(node.Call(Keyed("k", R"({"url": "nonsense"})")).status == 422);
  const Reply first = node.Call(Keyed("k", R"({"url":"example.com","title":"t"})"));
  REQUIRE(first.status == 201);
  node.Delete(first.at("/code"));
  CHECK(node.Call(Keyed("k", R"({ "title": "t", "url": "example.com" })")).body == first.body);
  CHECK(node.Visit("/" + first.at("/code")).status == 404);
  CHECK(node.Call(Keyed("K", R"({"url":"example.com","title":"t"})")).at("/code") !=
        first.at("/code"));
}

TEST_CASE("Parallel creates of one URL with reuse make one link", "[api][concurrent]") {
  const TestNode node;
  const auto replies = InParallel(20, [&](int /*i*/) { return node.Create({{"reuse", true}}); });
  CHECK(std::ranges::count(replies, 201, &Reply::status) == 1);
  CHECK(std::ranges::count(replies, 200, &Reply::status) == 19);
  for (const Reply& reply : replies) CHECK(reply.body == replies.front().body);
}

TEST_CASE("Parallel creates of one alias have one winner", "[api][concurrent]") {
  const TestNode node;
  const auto replies = InParallel(20, [&](int i) {
    return node.Create(
        {{"alias", i % 2 == 0 ? "sale" : "Sale"}, {"url", StrFormat("example.com/%d", i)}});
  });
  CHECK(std::ranges::count(replies, 409, &Reply::status) == 19);
  const auto winner = std::ranges::find(replies, 201, &Reply::status);
  REQUIRE(winner != replies.end());
  CHECK(node.Visit("/sale").header("Location") == winner->at("/url"));
}

TEST_CASE("Reuse takes only a live link with the same URL and options", "[api][concurrent]") {
  TestNode node;
  const auto reuse = [&node](boost::json::object fields) {
    fields["reuse"] = true;
    return node.Shorten(std::move(fields));
  };
  const std::string plain = node.Shorten({{"url", "example.com/v/aB"}});
  CHECK(reuse({{"url", "https://example.com/v/aB"}}) == plain);
  const std::set<std::string> codes = {
      plain,
      reuse({{"url", "example.com/v/Ab"}}),
      reuse({{"url", "example.com/v/aB"}, {"title", "t"}}),
      reuse({{"url", "example.com/v/aB"}, {"redirect_status", 301}}),
      reuse({{"url", "example.com/v/aB"}, {"length", 16}}),
  };
  CHECK(codes.size() == 5);

  node.Edit(plain, {{"url", "example.com/moved"}});
  CHECK(reuse({{"url", "example.com/v/aB"}}) != plain);
  CHECK(reuse({{"url", "example.com/moved"}}) == plain);
  node.Delete(plain);
  CHECK(reuse({{"url", "example.com/moved"}}) != plain);

  const std::string brief = reuse({{"expires_at", "2031-01-02T00:00:00Z"}});
  CHECK(reuse({{"expires_at", "2031-01-02T00:00:00Z"}}) == brief);
  node.clock().Advance(24h);
  CHECK(reuse({{"expires_at", "2031-01-02T00:00:00Z"}}) != brief);

  CHECK(node.Create({{"alias", "a"}, {"reuse", true}}).status == 201);
  CHECK(node.Create({{"alias", "a"}, {"reuse", true}}).status == 200);
  CHECK(node.Create({{"alias", "a"}, {"reuse", true}, {"title", "t"}}).status == 409);
}

}  // namespace
}  // namespace terse::api
