// API keys, and who may call what.
#include <filesystem>
#include <string>

#include <catch2/catch.hpp>

#include "api/routes.h"
#include "problem.h"
#include "support/test_node.h"

namespace terse::api {
namespace {

using testing::HttpRequest;
using testing::Reply;
using testing::TestNode;

Reply Issue(const TestNode& node, const std::string& scope) {
  return node.Call(
      {"POST", "/api/v1/keys", StrFormat(R"({"name": "%1$s", "scopes": ["%1$s"]})", scope)});
}

TEST_CASE("Each route takes only keys with its scope", "[api][concurrent]") {
  struct Row {
    HttpRequest request;
    std::string scope;  // Empty: it needs no key.
    int status;
  };
  const std::vector<Row> rows = {
      {{"POST", "/api/v1/links", R"({"url": "example.com"})"}, "write", 201},
      {{"POST", "/api/v1/batch/links", R"({"links": []})"}, "write", 200},
      {{"PATCH", "/api/v1/links/a", "{}"}, "write", 200},
      {{"DELETE", "/api/v1/links/b"}, "write", 404},
      {{"GET", "/api/v1/links"}, "read", 200},
      {{"GET", "/api/v1/links/a"}, "read", 200},
      {{"GET", "/api/v1/links/a/stats"}, "read", 200},
      {{"GET", "/api/v1/links/a/clicks"}, "read", 200},
      {{"GET", "/api/v1/stats"}, "read", 200},
      {{"GET", "/api/v1/clicks"}, "read", 200},
      {{"GET", "/api/v1/cluster"}, "read", 200},
      {{"POST", "/api/v1/cluster/verify"}, "admin", 422},
      {{"DELETE", "/api/v1/cluster/nodes/none"}, "admin", 422},
      {{"GET", "/api/v1/status"}, "read", 200},
      {{"POST", "/api/v1/keys", R"({"name": "n"})"}, "admin", 201},
      {{"GET", "/api/v1/keys"}, "admin", 200},
      {{"DELETE", "/api/v1/keys/none"}, "admin", 404},
      {{"POST", "/api/v1/compact"}, "admin", 200},
      {{"GET", "/api/v1/openapi.json"}, "", 200},
      {{"GET", "/metrics"}, "read", 200},
      {{"GET", "/healthz"}, "", 200},
      {{"GET", "/readyz?write"}, "", 200},
  };
  REQUIRE(rows.size() == Routes().size());
  const TestNode node;
  node.Shorten({{"alias", "a"}});
  for (const std::string scope : {"read", "write", "admin"}) {
    const std::string key = Issue(node, scope).at("/key");
    for (const Row& row : rows) {
      INFO(scope << " key: " << row.request.method << ' ' << row.request.target);
      const bool allowed = row.scope.empty() || row.scope == scope || scope == "admin";
      CHECK(node.CallAs(key, row.request).status == (allowed ? row.status : 403));
      CHECK(node.Fetch(row.request).status == (row.scope.empty() ? row.status : 401));
    }
  }
}

TEST_CASE("A key is taken only whole, as a bearer token", "[api][concurrent]") {
  const TestNode node;
  const std::string& key = node.admin_key();
  const auto list = [&node](const std::string& credentials) {
    return node.Fetch({"GET", "/api/v1/links", "", {{"Authorization", credentials}}});
  };
  CHECK(list("bearer  " + key).status == 200);
  CheckProblem(list(key), 401, "Bearer KEY");
  CheckProblem(list("Basic " + key), 401, "Bearer KEY");
  CheckProblem(list("Bearer "), 401, "Bearer KEY");
  CheckProblem(list("Bearer " + key + "x"), 401, "unknown or revoked");
  CheckProblem(list("Bearer " + key.substr(0, key.size() - 1)), 401, "unknown or revoked");
  CHECK(list("").header("WWW-Authenticate") == "Bearer");

  testing::HttpClient client(node.address());
  client.Send("POST /api/v1/batch/links HTTP/1.1\r\nHost: a\r\nContent-Length: 9000000\r\n\r\n");
  CHECK(client.Receive().status == 401);  // Without waiting for the body.
}

TEST_CASE("A revoked key stops working at once and for good", "[api][concurrent]") {
  TestNode node;
  const Reply revoked = Issue(node, "read");
  const Reply kept = Issue(node, "read");
  const HttpRequest list = {
      "GET", "/api/v1/links", "", {{"Authorization", "Bearer " + revoked.at("/key")}}};
  const HttpRequest revoke = {"DELETE", "/api/v1/keys/" + revoked.at("/id")};
  testing::HttpClient client(node.address());
  CHECK(client.Fetch(list).status == 200);
  CHECK(node.Call(revoke).status == 204);
  CHECK(client.Fetch(list).status == 401);
  CheckProblem(node.Call(revoke), 404, "no key");

  node.Restart();
  CHECK(node.Fetch(list).status == 401);
  CHECK(node.CallAs(kept.at("/key"), {"GET", "/api/v1/links"}).status == 200);
  const Reply first = node.Call({"GET", "/api/v1/keys?limit=1"});
  const Reply rest = node.Call({"GET", "/api/v1/keys?cursor=" + first.at("/next_cursor")});
  CHECK(first.at("/items/0/name") == "admin.key");
  CHECK(rest.at("/items/0/id") == kept.at("/id"));
  CHECK(rest.at("/items/1") == "(absent)");
}

TEST_CASE("A key is shown once, and stored nowhere", "[api][concurrent]") {
  const TestNode node;
  const Reply issued = node.Call({"POST", "/api/v1/keys", R"({"name": "the deploy job"})"});
  const std::string secret = issued.at("/key");
  CHECK(issued.at("/scopes") == R"(["read","write"])");
  CHECK_THAT(secret, Catch::StartsWith(issued.at("/prefix")));

  std::string stored;
  for (const auto& file : std::filesystem::recursive_directory_iterator(node.data_dir())) {
    if (file.is_regular_file()) stored += ReadFile(file.path(), kGiB).value_or("");
  }
  for (const std::string& text : {stored, node.Call({"GET", "/api/v1/keys"}).body}) {
    CHECK(text.find("the deploy job") != std::string::npos);
    CHECK(text.find(secret) == std::string::npos);
  }
}

TEST_CASE("An invalid key is refused by field", "[api][concurrent]") {
  const TestNode node;
  const auto post = [&node](const std::string& body) {
    return node.Call({"POST", "/api/v1/keys", body});
  };
  CheckProblem(post("{}"), 422, "name: ");
  CheckProblem(post(R"({"name": ")" + std::string(101, 'n') + "\"}"), 422, "name: ");
  CheckProblem(post(R"({"name": "n", "scopes": []})"), 422, "scopes: ");
  CheckProblem(post(R"({"name": "n", "scopes": ["root"]})"), 422, "scopes: \"root\"");
  CheckProblem(post(R"({"name": "n", "scope": ["read"]})"), 422, "the nearest is \"scopes\"");
  CheckProblem(post(R"({"name": "n", "account": "bob"})"), 422, "account: ");
}

}  // namespace
}  // namespace terse::api
