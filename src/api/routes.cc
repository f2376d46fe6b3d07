#include "api/routes.h"

#include "terse/base/units.h"

namespace terse::api {

std::span<const Route> Routes() {
  using enum accounts::Scope;
  constexpr std::nullopt_t kPublic = std::nullopt;
  constexpr size_t kItemBytes = 512 * kKiB;  // The largest link, with every character escaped.
  constexpr size_t kBatchBytes = 16 * kMiB;
  static const std::vector<Route> routes = {
      {"POST", "/api/v1/links", kWrite, CreateLink, {"ack"}, kItemBytes},
      {"POST", "/api/v1/batch/links", kWrite, CreateLinks, {"ack"}, kBatchBytes},
      {"GET", "/api/v1/links", kRead, ListLinks, {"limit", "cursor", "tag", "domain", "sort"}},
      {"GET", "/api/v1/links/{code}", kRead, GetLink, {"domain"}},
      {"PATCH", "/api/v1/links/{code}", kWrite, EditLink, {"domain", "ack"}, kItemBytes},
      {"DELETE", "/api/v1/links/{code}", kWrite, DeleteLink, {"domain", "ack"}},
      {"GET",
       "/api/v1/links/{code}/stats",
       kRead,
       GetStatistics,
       {"from", "to", "interval", "tz", "domain"}},
      {"GET",
       "/api/v1/stats",
       kRead,
       GetStatistics,
       {"from", "to", "interval", "tz", "domain", "tag", "top"}},
      {"GET",
       "/api/v1/links/{code}/clicks",
       kRead,
       ListClicks,
       {"from", "to", "tz", "domain", "limit", "cursor", "format"}},
      {"GET",
       "/api/v1/clicks",
       kRead,
       ListClicks,
       {"from", "to", "tz", "domain", "tag", "limit", "cursor", "format"}},
      {"POST", "/api/v1/keys", kAdmin, CreateKey, {"ack"}, kItemBytes},
      {"GET", "/api/v1/keys", kAdmin, ListKeys, {"limit", "cursor"}},
      {"DELETE", "/api/v1/keys/{id}", kAdmin, RevokeKey, {"ack"}},
      {"GET", "/api/v1/status", kRead, GetStatus},
      {"POST", "/api/v1/compact", kAdmin, Compact},
      {"GET", "/api/v1/openapi.json", kPublic, GetOpenApi},
      {"GET", "/healthz", kPublic, GetHealth},
      {"GET", "/readyz", kPublic, GetReadiness, {"write"}},
  };
  return routes;
}

}  // namespace terse::api
