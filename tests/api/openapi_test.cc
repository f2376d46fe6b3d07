// Holds openapi.json to the route table and to real requests and replies.
#include <algorithm>
#include <fstream>
#include <map>
#include <set>
#include <string>
#include <vector>

#include <absl/strings/ascii.h>
#include <boost/json.hpp>
#include <catch2/catch.hpp>

#include "api/routes.h"
#include "support/eventually.h"
#include "support/test_node.h"
#include "terse/http/listener.h"
#include "terse/http/router.h"

namespace terse::api {
namespace {

namespace json = boost::json;
using testing::HttpRequest;
using testing::Reply;
using testing::TestNode;
using Names = std::set<std::string>;

const json::value& Document() {
  static const json::value document = TestNode().Visit("/api/v1/openapi.json").json();
  return document;
}

const json::object& Resolved(const json::value& value) {
  const json::value* reference = value.as_object().if_contains("$ref");
  if (reference == nullptr) return value.as_object();
  return Document().at_pointer(reference->as_string().subview(1)).as_object();
}

// Each is empty where the member is absent.
json::array ArrayIn(const json::object& object, std::string_view name) {
  return object.contains(name) ? object.at(name).as_array() : json::array();
}
json::object ObjectIn(const json::object& object, std::string_view name) {
  return object.contains(name) ? object.at(name).as_object() : json::object();
}

bool Has(const json::array& items, const json::value& item) {
  return std::ranges::find(items, item) != items.end();
}

const json::object& OperationOf(const Route& route) {
  return Document()
      .at("paths")
      .at(route.pattern)
      .at(absl::AsciiStrToLower(ToAbsl(route.method)))
      .as_object();
}

const json::object& BodySchemaOf(const Route& route) {
  return Resolved(
      OperationOf(route).at("requestBody").at("content").at("application/json").at("schema"));
}

const Route& RouteOf(const HttpRequest& request) {
  const auto found = std::ranges::find_if(Routes(), [&request](const Route& route) {
    return route.method == request.method &&
           http::MatchPath(route.pattern, request.target.substr(0, request.target.find('?')));
  });
  REQUIRE(found != Routes().end());
  return *found;
}

// Stricter than JSON Schema: a member that the schema does not name is a fault.
void CheckAgainst(const json::object& schema, const json::value& value, const std::string& where) {
  INFO(where);
  const json::value type = value.is_int64() || value.is_uint64() ? "integer"
                           : value.is_double()                   ? "number"
                           : value.is_bool()                     ? "boolean"
                                                                 : json::to_string(value.kind());
  const json::value& allowed = schema.at("type");
  REQUIRE((allowed.is_array() ? Has(allowed.get_array(), type) : allowed == type));
  if (schema.contains("enum")) CHECK(Has(ArrayIn(schema, "enum"), value));
  if (value.is_array()) {
    for (const json::value& item : value.get_array())
      CheckAgainst(Resolved(schema.at("items")), item, "an item");
  }
  if (!value.is_object() || !schema.contains("properties")) return;
  for (const json::value& name : ArrayIn(schema, "required")) {
    INFO(name);
    CHECK(value.get_object().contains(name.as_string()));
  }
  const json::object& properties = schema.at("properties").as_object();
  for (const auto& member : value.get_object()) {
    INFO(member.key());
    REQUIRE(properties.contains(member.key()));
    CheckAgainst(Resolved(properties.at(member.key())), member.value(), member.key());
  }
}

void CheckReply(const Route& route, const Reply& reply) {
  const json::object& responses = OperationOf(route).at("responses").as_object();
  REQUIRE(responses.contains(std::to_string(reply.status)));
  const json::object& response = Resolved(responses.at(std::to_string(reply.status)));
  for (const char* header : {"ETag", "Location", "Retry-After"}) {
    CAPTURE(header);
    CHECK(ObjectIn(response, "headers").contains(header) == !reply.header(header).empty());
  }
  REQUIRE(response.contains("content") == !reply.body.empty());
  if (reply.body.empty()) return;
  const json::value& schema = response.at("content").at(reply.header("Content-Type")).at("schema");
  const bool is_text = reply.header("Content-Type").starts_with("text/");
  CheckAgainst(Resolved(schema), is_text ? json::value(reply.body) : reply.json(), "the reply");
}

TEST_CASE("The OpenAPI document has exactly the router's routes", "[api][openapi]") {
  Names documented;
  for (const auto& path : Document().at("paths").as_object()) {
    for (const auto& method : path.value().as_object()) {
      documented.insert(
          StrFormat("%s %s", absl::AsciiStrToUpper(method.key_c_str()), path.key_c_str()));
    }
  }
  Names routed;
  for (const Route& route : Routes())
    routed.insert(StrFormat("%s %s", route.method, route.pattern));
  CHECK(documented == routed);
}

TEST_CASE("Each operation has its route's parameters, body and scope", "[api][openapi]") {
  Names ids;
  for (const Route& route : Routes()) {
    INFO(route.method << ' ' << route.pattern);
    const json::object& operation = OperationOf(route);
    CHECK(ids.emplace(operation.at("operationId").as_string()).second);
    CHECK(operation.contains("requestBody") == (route.max_body_bytes > 0));

    std::map<std::string, Names> parameters;
    for (const json::value& given : ArrayIn(operation, "parameters")) {
      const json::object& parameter = Resolved(given);
      parameters[std::string(parameter.at("in").as_string())].emplace(
          parameter.at("name").as_string());
    }
    CHECK(parameters["query"] == Names(route.query.begin(), route.query.end()));
    Names placeholders;
    if (const size_t open = route.pattern.find('{'); open != std::string_view::npos) {
      placeholders.emplace(route.pattern.substr(open + 1, route.pattern.find('}') - open - 1));
    }
    CHECK(parameters["path"] == placeholders);

    std::string security = "[]";
    for (const auto& [scope, name] : accounts::kScopeNames) {
      if (route.scope == scope) security = StrFormat(R"([{"apiKey":["%s"]}])", name);
    }
    CHECK(json::serialize(operation.at("security")) == security);
  }
}

TEST_CASE("A body takes the fields that its schema names, and no others", "[api][openapi]") {
  Names fields;
  for (const auto& schema : Document().at("components").at("schemas").as_object()) {
    for (const auto& field : ObjectIn(schema.value().as_object(), "properties"))
      fields.emplace(field.key());
  }
  const TestNode node;
  for (const Route& route : Routes()) {
    if (route.max_body_bytes == 0) continue;
    for (const std::string& field : fields) {
      const std::string detail = node.Call({std::string(route.method), std::string(route.pattern),
                                            StrFormat(R"({"%s": null})", field)})
                                     .at("/detail");
      INFO(route.method << ' ' << route.pattern << ' ' << field << ": " << detail);
      const bool refused =
          detail.starts_with("unknown field") || detail.find("never changes") != std::string::npos;
      CHECK(BodySchemaOf(route).at("properties").as_object().contains(field) == !refused);
    }
  }
}

// Makes the node the one region of a cluster, whose edge never answers.
void GrowIntoCluster(TestNode& node) {
  const http::TcpListeners edge = http::ListenTcp({"127.0.0.1", 0}, 1).value();
  node.Restart([&](node::Config& config) {
    config.cluster = {"here",
                      {{"here", "127.0.0.1", 1, 0}, {"edge", "127.0.0.1", edge.address.port, {}}}};
    config.cluster_listen = {"127.0.0.1", 0};
    config.cluster_secret_file = config.data_dir + "/secret";
    std::ofstream(config.cluster_secret_file) << std::string(32, 's');
  });
  REQUIRE(testing::Eventually([&] { return node.Visit("/readyz").status == 200; }));
}

TEST_CASE("Real replies of every route fit the OpenAPI schemas", "[api][openapi]") {
  TestNode node;
  const std::string key_id = node.Call({"POST", "/api/v1/keys", R"({"name": "n"})"}).at("/id");
  node.Shorten({{"alias", "clicked"}});
  REQUIRE(node.Visit("/clicked").status == 302);
  REQUIRE(node.Click("/clicked").status == 302);
  node.Settle();
  const std::string full = R"({"url": "example.com", "alias": "a", "title": "t", "description": "d",
    "tags": ["x"], "starts_at": "2032-01-01T00:00:00Z", "expires_at": "2033-01-01T00:00:00Z",
    "redirect_status": 301, "cache_seconds": 5, "domain": "s.example", "owner": "admin"})";
  const std::vector<std::pair<HttpRequest, int>> rows = {
      {{"POST", "/api/v1/links", full}, 201},
      {{"POST", "/api/v1/links", full}, 409},
      {{"POST", "/api/v1/links?ack=memory", R"({"url": "example.com"})"}, 202},
      {{"POST", "/api/v1/links", R"({"url": "example.com", "reuse": true})"}, 200},
      {{"POST", "/api/v1/links", "{"}, 400},
      {{"POST", "/api/v1/links", std::string(kMiB, ' ')}, 413},
      {{"POST", "/api/v1/batch/links", R"({"links": [{"url": "a.example"}, {"url": "b"}]})"}, 200},
      {{"GET", "/api/v1/links"}, 200},
      {{"GET", "/api/v1/links?limit=1"}, 200},
      {{"GET", "/api/v1/links?limit=0"}, 422},
      {{"GET", "/api/v1/links?sort=clicks&limit=1"}, 200},
      {{"GET", "/api/v1/links/clicked/stats?interval=hour&tz=Asia/Kolkata"}, 200},
      {{"GET", "/api/v1/links/none/stats"}, 404},
      {{"GET", "/api/v1/stats"}, 200},
      {{"GET", "/api/v1/stats?top=101"}, 422},
      {{"GET", "/api/v1/links/clicked/clicks"}, 200},
      {{"GET", "/api/v1/clicks?limit=1"}, 200},
      {{"GET", "/api/v1/links/a"}, 200},
      {{"PATCH", "/api/v1/links/a", R"({"starts_at": null, "expires_at": "2020-01-01T00:00:00Z"})"},
       200},
      {{"PATCH", "/api/v1/links/a", "{}", {{"If-Match", "\"old\""}}}, 412},
      {{"DELETE", "/api/v1/links/a"}, 204},
      {{"GET", "/api/v1/links/a"}, 404},
      {{"POST", "/api/v1/keys", R"({"name": "n", "scopes": ["admin"], "account": "admin"})"}, 201},
      {{"GET", "/api/v1/keys?limit=2"}, 200},
      {{"DELETE", "/api/v1/keys/" + key_id}, 204},
      {{"GET", "/api/v1/status"}, 200},
      {{"POST", "/api/v1/compact"}, 200},
      {{"GET", "/api/v1/openapi.json"}, 200},
      {{"GET", "/metrics"}, 200},
      {{"GET", "/healthz"}, 200},
      {{"GET", "/readyz"}, 200},
      {{"GET", "/api/v1/cluster"}, 200},
      {{"POST", "/api/v1/cluster/verify"}, 422},
      {{"POST", "/api/v1/links?ack=replica", R"({"url": "example.com"})"}, 422},
  };
  const std::vector<std::pair<HttpRequest, int>> cluster_rows = {
      {{"GET", "/api/v1/cluster"}, 200},
      {{"POST", "/api/v1/cluster/verify"}, 200},
      {{"DELETE", "/api/v1/cluster/nodes/none"}, 404},
      {{"DELETE", "/api/v1/cluster/nodes/here"}, 422},
      {{"DELETE", "/api/v1/cluster/nodes/edge?force"}, 204},
  };
  std::set<const Route*> succeeded;
  const auto check = [&](const HttpRequest& request, int status) {
    INFO(request.method << ' ' << request.target);
    const Route& route = RouteOf(request);
    const Reply reply = node.Call(request);
    CHECK(reply.status == status);
    CheckReply(route, reply);
    if (route.scope) CheckReply(route, node.Fetch(request));
    if (status >= 300) return;
    succeeded.insert(&route);
    if (!request.body.empty())
      CheckAgainst(BodySchemaOf(route), json::parse(request.body), "the request");
  };
  for (const auto& [request, status] : rows) check(request, status);
  GrowIntoCluster(node);
  for (const auto& [request, status] : cluster_rows) check(request, status);
  CHECK(succeeded.size() == Routes().size());
}

}  // namespace
}  // namespace terse::api
