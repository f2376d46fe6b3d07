#include "api/routes.h"

#include "terse/base/units.h"

namespace terse::api {

std::span<const Route> Routes() {
  using enum accounts::Scope;
  using enum Route::Needs;
  constexpr std::nullopt_t kPublic = std::nullopt;
  constexpr size_t kItemBytes = 512 * kKiB;  // The largest link, with every character escaped.
  constexpr size_t kBatchBytes = 16 * kMiB;
  static const std::vector<Route> routes = {
      {"POST", "/api/v1/links", kWrite, kRegion, CreateLink, {"ack"}, kItemBytes},
      {"POST", "/api/v1/batch/links", kWrite, kRegion, CreateLinks, {"ack"}, kBatchBytes},
      {"GET",
       "/api/v1/links",
       kRead,
       kData,
       ListLinks,
       {"limit", "cursor", "tag", "domain", "sort"}},
      {"GET", "/api/v1/links/{code}", kRead, kData, GetLink, {"domain"}},
      {"PATCH", "/api/v1/links/{code}", kWrite, kRegion, EditLink, {"domain", "ack"}, kItemBytes},
      {"DELETE", "/api/v1/links/{code}", kWrite, kRegion, DeleteLink, {"domain", "ack"}},
      {"GET",
       "/api/v1/links/{code}/stats",
       kRead,
       kData,
       GetStatistics,
       {"from", "to", "interval", "tz", "domain"}},
      {"GET",
       "/api/v1/stats",
       kRead,
       kData,
       GetStatistics,
       {"from", "to", "interval", "tz", "domain", "tag", "top"}},
      {"GET",
       "/api/v1/links/{code}/clicks",
       kRead,
       kData,
       ListClicks,
       {"from", "to", "tz", "domain", "limit", "cursor", "format"}},
      {"GET",
       "/api/v1/clicks",
       kRead,
       kData,
       ListClicks,
       {"from", "to", "tz", "domain", "tag", "limit", "cursor", "format"}},
      {"POST", "/api/v1/keys", kAdmin, kRegion, CreateKey, {"ack"}, kItemBytes},
      {"GET", "/api/v1/keys", kAdmin, kData, ListKeys, {"limit", "cursor"}},
      {"DELETE", "/api/v1/keys/{id}", kAdmin, kRegion, RevokeKey, {"ack"}},
      {"GET", "/api/v1/cluster", kRead, kNothing, GetCluster},
      {"POST", "/api/v1/cluster/verify", kAdmin, kData, VerifyCluster},
      {"DELETE", "/api/v1/cluster/nodes/{name}", kAdmin, kData, RemoveNode, {"force"}},
      {"GET", "/api/v1/status", kRead, kNothing, GetStatus},
      {"POST", "/api/v1/compact", kAdmin, kData, Compact},
      {"GET", "/api/v1/openapi.json", kPublic, kNothing, GetOpenApi},
      {"GET", "/metrics", kRead, kNothing, GetMetrics},
      {"GET", "/healthz", kPublic, kNothing, GetHealth},
      {"GET", "/readyz", kPublic, kNothing, GetReadiness, {"write"}},
  };
  return routes;
}

}  // namespace terse::api
