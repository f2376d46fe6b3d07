#include "api/call.h"
#include "api/routes.h"
#include "openapi_json.h"
#include "terse/base/text.h"
#include "terse/base/version.h"

namespace terse::api {
namespace {

http::Response Ok() { return JsonResponse(200, R"({"status":"ok"})"); }

void WriteHotMap(JsonWriter& json, const Services& services) {
  const links::HotMap::Statistics hot = services.hot_map.statistics();
  json.BeginObject()
      .Field("entries", hot.entries)
      .Field("bytes", hot.bytes)
      .Field("budget_bytes", hot.budget_bytes)
      .Field("hits", hot.hits)
      .Field("misses", hot.misses)
      .Field("warming", services.warmer.warming())
      .EndObject();
}

void WriteStore(JsonWriter& json, store::Store& store) {
  const Status health = store.admission();
  const store::Usage usage = store.usage();
  json.BeginObject()
      .Field("writable", health.ok())
      .Field("error", health.ok() ? std::nullopt : std::optional(Printable(MessageOf(health))))
      .Field("disk_bytes", usage.disk_bytes)
      .Field("cache_bytes", usage.cache_bytes)
      .Field("cache_budget_bytes", store.options().cache_bytes)
      .Field("write_buffer_bytes", usage.write_buffer_bytes)
      .Field("write_buffer_budget_bytes", store.options().write_buffer_bytes)
      .Field("queued_bytes", store.queued_bytes())
      .Field("compacting", usage.compacting)
      .EndObject();
}

void WriteClicks(JsonWriter& json, const clicks::Counters& counters) {
  json.BeginObject()
      .Field("recorded", counters.recorded)
      .Field("waiting", counters.waiting)
      .Field("dropped", counters.dropped)
      .Field("ignored_forwarding_headers", counters.forwarding_ignored)
      .EndObject();
}

void WriteLog(JsonWriter& json, const store::LogState& log) {
  json.BeginObject().Field("last", log.durable).Field("entries", log.durable - log.trimmed);
  json.Name("followers").BeginArray();
  for (const store::Cursor& cursor : log.cursors) {
    json.BeginObject()
        .Field("name", cursor.follower)
        .Field("lag", log.durable - std::min(cursor.index, log.durable))
        .EndObject();
  }
  json.EndArray().EndObject();
}

StatusOr<http::Response> StatusResponse(const Services& services) {
  TERSE_ASSIGN(const uint64_t links, services.links.Count());
  TERSE_ASSIGN(const store::LogState log, services.store.log_state());
  JsonWriter json;
  json.BeginObject()
      .Field("version", kVersion)
      .Field("region", services.region)
      .Field("public_url", services.links.options().public_url)
      .Field("started_at", services.started_at)
      .Field("links", links);
  WriteHotMap(json.Name("hot_map"), services);
  WriteClicks(json.Name("clicks"), services.clicks.counters());
  WriteStore(json.Name("store"), services.store);
  WriteLog(json.Name("log"), log);
  return JsonResponse(200, json.EndObject().Take());
}

}  // namespace

Status GetHealth(Call& call) { return call.Reply(Ok()); }

// Anyone may ask, so the store's own error, which can name paths, is left to the status route.
Status GetReadiness(Call& call) {
  if (call.request.draining) return Unavailable("the server is stopping");
  const cluster::Cluster* cluster = call.services.cluster;
  if (cluster != nullptr && cluster->phase() != cluster::Phase::kReady) {
    return Unavailable(cluster->phase() == cluster::Phase::kRemoved
                           ? "this node was removed from the cluster"
                           : "this node is filling from the other regions");
  }
  if (!call.query.Get("write")) return call.Reply(Ok());
  if (!call.services.store.admission().ok()) {
    return Unavailable("writes are paused; `terse status` says why");
  }
  if (cluster != nullptr && !cluster->takes_writes())
    return Unavailable("this edge can reach no region");
  return call.Reply(Ok());
}

Status GetStatus(Call& call) {
  return call.ReplyFromWorker([&services = call.services] { return StatusResponse(services); });
}

Status GetOpenApi(Call& call) { return call.Reply(JsonResponse(200, std::string(kOpenApiJson))); }

Status Compact(Call& call) {
  return call.ReplyFromWorker([&services = call.services]() -> StatusOr<http::Response> {
    TERSE_TRY(services.clicks.Settle());
    TERSE_TRY(services.store.Compact());
    return StatusResponse(services);
  });
}

}  // namespace terse::api
