#include <array>
#include <utility>

#include "api/call.h"
#include "api/link_json.h"
#include "api/routes.h"
#include "terse/base/text.h"
#include "terse/http/address.h"

namespace terse::api {
namespace {

constexpr size_t kListedConflicts = 100;
constexpr auto kPhases = std::to_array<std::string_view>({"empty", "filling", "ready", "removed"});
constexpr auto kPeerStates =
    std::to_array<std::string_view>({"connecting", "up", "filling", "down", "removing", "removed"});

std::optional<std::string> ErrorOrNull(const std::string& error) {
  return error.empty() ? std::nullopt : std::optional(Printable(error));
}

void WriteSeconds(JsonWriter& json, std::string_view name, std::optional<Duration> duration) {
  json.Name(name).Raw(duration ? StrFormat("%.3f", std::chrono::duration<double>(*duration).count())
                               : "null");
}

void WriteRole(JsonWriter& json, const cluster::Member& member) {
  json.Field("role", member.slot ? "region" : "edge")
      .Field("slot", std::optional<int>(member.slot));
}

void WritePeer(JsonWriter& json, const cluster::PeerReport& peer) {
  json.BeginObject()
      .Field("name", peer.member.name)
      .Field("address", http::ListenAddress{peer.member.host, peer.member.port}.ToString());
  WriteRole(json, peer.member);
  json.Field("state", kPeerStates.at(static_cast<size_t>(peer.state)))
      .Field("voting", peer.voting)
      .Field("error", ErrorOrNull(peer.error))
      .Field("lag_entries", peer.lag_entries);
  WriteSeconds(json, "lag_seconds", peer.lag);
  json.Field("missing_entries", peer.missing_entries);
  WriteSeconds(json, "round_trip_seconds", peer.round_trip);
  WriteSeconds(json, "clock_ahead_seconds", peer.clock_ahead);
  json.EndObject();
}

StatusOr<http::Response> ReportResponse(const Services& services, const cluster::Report& report) {
  TERSE_ASSIGN(const links::Conflicts conflicts, services.links.ListConflicts(kListedConflicts));
  JsonWriter json;
  json.BeginObject().Field("node", services.region);
  if (services.cluster != nullptr) {
    WriteRole(json, report.self);
  } else {
    json.Field("role", "single").Field("slot", 0);
  }
  json.Field("state", kPhases.at(static_cast<size_t>(report.phase))).Field("voting", report.voting);
  json.Name("warnings").BeginArray();
  for (const std::string& warning : report.warnings) json.Value(Printable(warning));
  json.EndArray().Name("peers").BeginArray();
  for (const cluster::PeerReport& peer : report.peers) WritePeer(json, peer);
  json.EndArray().Name("conflicts").BeginObject().Field("count", conflicts.count);
  json.Name("links").BeginArray();
  for (const links::Link& link : conflicts.newest) WriteDisplacedLink(json, services, link);
  return JsonResponse(200, json.EndArray().EndObject().EndObject().Take());
}

http::Response VerificationResponse(const cluster::Verification& verification) {
  JsonWriter json;
  json.BeginObject().Field("agreed", verification.agreed()).Field("skipped", verification.skipped);
  json.Name("nodes").BeginArray();
  for (const cluster::Checksum& node : verification.nodes) {
    const bool known = node.error.empty();
    json.BeginObject()
        .Field("name", node.node)
        .Field("records", known ? std::optional(node.records) : std::nullopt)
        .Field("digest", known ? std::optional(FormatId(node.digest)) : std::nullopt)
        .Field("error", ErrorOrNull(node.error))
        .EndObject();
  }
  return JsonResponse(200, json.EndArray().EndObject().Take());
}

Status RequireRegion(const Services& services) {
  if (services.cluster == nullptr) return Invalid("this is a single node, with no cluster");
  return services.cluster->self().slot ? OkStatus() : Invalid("this is an edge; ask a region");
}

}  // namespace

Status GetCluster(Call& call) { return call.ReplyFromReport(ReportResponse); }

Status VerifyCluster(Call& call) {
  TERSE_TRY(RequireRegion(call.services));
  call.services.cluster->Verify(call.ReplyWhenDone(VerificationResponse));
  return OkStatus();
}

Status RemoveNode(Call& call) {
  TERSE_TRY(RequireRegion(call.services));
  const std::string_view force = call.query.Get("force").value_or("false");
  if (!force.empty() && force != "true" && force != "false") {
    return Invalid("force: must be true or false");
  }
  call.services.cluster->Remove(call.parameter, force != "false", call.ReplyWhenDone(NoContent));
  return OkStatus();
}

}  // namespace terse::api
