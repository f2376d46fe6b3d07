// The state of replication, in Prometheus's text format.
#include <optional>
#include <utility>

#include "api/call.h"
#include "api/routes.h"

namespace terse::api {
namespace {

using cluster::PeerReport;
using Value = std::optional<double>;

struct PeerGauge {
  std::string_view name;
  std::string_view help;
  Value (*read)(const PeerReport& peer);
};

Value InSeconds(std::optional<Duration> duration) {
  return duration ? Value(std::chrono::duration<double>(*duration).count()) : std::nullopt;
}

constexpr auto kPeerGauges = std::to_array<PeerGauge>({
    {"terse_peer_up", "Whether the peer is connected.",
     [](const PeerReport& peer) -> Value {
       return peer.state == cluster::PeerState::kUp || peer.state == cluster::PeerState::kFilling;
     }},
    {"terse_peer_lag_entries", "Entries of this node's log that the peer has not confirmed.",
     [](const PeerReport& peer) -> Value { return peer.lag_entries; }},
    {"terse_peer_lag_seconds", "The age of the oldest entry that the peer has not confirmed.",
     [](const PeerReport& peer) { return InSeconds(peer.lag); }},
    {"terse_peer_clock_ahead_seconds", "How far the peer's clock is ahead of this node's.",
     [](const PeerReport& peer) { return InSeconds(peer.clock_ahead); }},
});

std::string Heading(std::string_view name, std::string_view help) {
  return StrFormat("# HELP %s %s\n# TYPE %s gauge\n", name, help, name);
}

std::string Gauge(std::string_view name, std::string_view help, uint64_t value) {
  return Heading(name, help) + StrFormat("%s %d\n", name, value);
}

StatusOr<http::Response> MetricsResponse(const Services& services, const cluster::Report& report) {
  TERSE_ASSIGN(const links::Conflicts conflicts, services.links.ListConflicts(1));
  std::string text = Gauge("terse_name_conflicts", "Live links that lost their name to another.",
                           conflicts.count) +
                     Gauge("terse_voting", "Whether this node takes part in granting aliases.",
                           report.voting ? 1 : 0);
  for (const PeerGauge& gauge : kPeerGauges) {
    text += Heading(gauge.name, gauge.help);
    for (const PeerReport& peer : report.peers) {
      const Value value =
          peer.state < cluster::PeerState::kRemoving ? gauge.read(peer) : std::nullopt;
      // A node's name has no character that needs an escape.
      if (value) text += StrFormat("%s{peer=\"%s\"} %.15g\n", gauge.name, peer.member.name, *value);
    }
  }
  http::Response response;
  response.AddHeader("Cache-Control", "no-store");
  response.SetBody("text/plain; version=0.0.4; charset=utf-8", std::move(text));
  return response;
}

}  // namespace

Status GetMetrics(Call& call) { return call.ReplyFromReport(MetricsResponse); }

}  // namespace terse::api
