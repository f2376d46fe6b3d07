#include <array>
#include <cmath>
#include <iostream>
#include <utility>
#include <vector>

#include "cli/remote.h"
#include "terse/base/text.h"

namespace terse::cli {
namespace {

constexpr const char* kUnknown = "-";

// In milliseconds up to ten seconds, and in whole seconds from there.
std::string TimeOf(const json::object& object, std::string_view name) {
  const json::value* member = object.if_contains(name);
  if (member == nullptr || !member->is_number()) return kUnknown;
  const auto seconds = member->to_number<double>();
  return std::abs(seconds) < 10 ? StrFormat("%.0fms", seconds * 1000) : StrFormat("%.0fs", seconds);
}

std::string OrUnknown(const std::string& text) { return text.empty() ? kUnknown : text; }

std::string RoleOf(const json::object& node) {
  const std::string role = TextOf(node, "role");
  return role == "region" ? StrFormat("region, slot %s", TextOf(node, "slot")) : role;
}

std::string StateOf(const json::object& node) {
  const std::string state = TextOf(node, "state");
  const bool could_vote = TextOf(node, "role") == "region" && (state == "up" || state == "ready");
  return could_vote && TextOf(node, "voting") != "true" ? state + ", not voting yet" : state;
}

json::object PeerRow(const json::object& peer) {
  return {{"name", TextOf(peer, "name")},
          {"address", TextOf(peer, "address")},
          {"role", RoleOf(peer)},
          {"state", StateOf(peer)},
          {"lag", OrUnknown(TextOf(peer, "lag_entries"))},
          {"lag_time", TimeOf(peer, "lag_seconds")},
          {"missing", OrUnknown(TextOf(peer, "missing_entries"))},
          {"round_trip", TimeOf(peer, "round_trip_seconds")}};
}

json::object ChecksumRow(const json::object& node) {
  return {{"name", TextOf(node, "name")},
          {"records", OrUnknown(TextOf(node, "records"))},
          {"digest", OrUnknown(TextOf(node, "digest"))}};
}

void PrintTable(std::span<const Column> columns, const std::vector<json::object>& items,
                json::object (*row_of)(const json::object&)) {
  json::array rows;
  for (const json::object& item : items) rows.push_back(row_of(item));
  ListPrinter(columns, /*as_json=*/false).Add(rows);
}

// A paragraph, if there is anything to say: each node's error, then the warnings.
void PrintProblems(const std::vector<json::object>& nodes,
                   const std::vector<std::string>& warnings) {
  std::string lines;
  for (const json::object& node : nodes) {
    const std::string error = TextOf(node, "error");
    if (!error.empty()) lines += StrFormat("%s: %s\n", TextOf(node, "name"), error);
  }
  for (const std::string& warning : warnings) lines += StrFormat("warning: %s\n", warning);
  if (!lines.empty()) std::cout << '\n' << lines;
}

void PrintConflicts(const json::object& conflicts) {
  constexpr auto kColumns = std::to_array<Column>(
      {{"CODE", "code"}, {"REGION", "region"}, {"CREATED", "created_at"}, {"URL", "url"}});
  const uint64_t count = NumberOf(conflicts, "count");
  if (count == 0) return;
  const std::vector<json::object> links = ObjectsOf(conflicts, "links");
  std::cout
      << "\nConflicts: each of these links lost its name to an earlier one, and was renamed.\n";
  PrintTable(kColumns, links, [](const json::object& link) { return link; });
  if (count > links.size()) std::cout << StrFormat("And %d more.\n", count - links.size());
}

void PrintCluster(const json::object& cluster) {
  constexpr auto kColumns = std::to_array<Column>({{"PEER", "name"},
                                                   {"ADDRESS", "address"},
                                                   {"ROLE", "role"},
                                                   {"STATE", "state"},
                                                   {"LAG", "lag"},
                                                   {"LAG TIME", "lag_time"},
                                                   {"MISSING", "missing"},
                                                   {"ROUND TRIP", "round_trip"}});
  if (TextOf(cluster, "role") == "single") {
    std::cout << "This is a single node, with no [cluster] in its configuration.\n";
  } else {
    PrintLine("node", TextOf(cluster, "node"));
    PrintLine("role", RoleOf(cluster));
    PrintLine("state", StateOf(cluster));
  }
  const std::vector<json::object> peers = ObjectsOf(cluster, "peers");
  if (!peers.empty()) std::cout << '\n';
  PrintTable(kColumns, peers, PeerRow);
  PrintProblems(peers, TextsOf(cluster, "warnings"));
  PrintConflicts(ObjectOf(cluster, "conflicts"));
}

Status ShowCluster(const Remote& remote) {
  return remote.Run(Request("GET", "/api/v1/cluster"), PrintCluster);
}

void PrintVerification(const json::object& verification) {
  constexpr auto kColumns =
      std::to_array<Column>({{"NODE", "name"}, {"RECORDS", "records"}, {"DIGEST", "digest"}});
  const std::vector<json::object> nodes = ObjectsOf(verification, "nodes");
  PrintTable(kColumns, nodes, ChecksumRow);
  PrintProblems(nodes, {});
  if (TextOf(verification, "agreed") != "true") return;
  std::cout << "\nThe nodes agree.\n";
  if (const uint64_t skipped = NumberOf(verification, "skipped"); skipped > 0) {
    std::cout << StrFormat("Records left out because they were being changed: %d.\n", skipped);
  }
}

Status OutcomeOf(const json::object& verification) {
  if (TextOf(verification, "agreed") == "true") return OkStatus();
  for (const json::object& node : ObjectsOf(verification, "nodes")) {
    if (!TextOf(node, "digest").empty()) continue;
    return Unavailable(StrFormat("not verified, since %s gave no digest", TextOf(node, "name")));
  }
  return Corrupt("the nodes do not agree: their records differ");
}

Status Verify(const Remote& remote) {
  http::ClientRequest request = Request("POST", "/api/v1/cluster/verify");
  request.timeout = std::chrono::days(7);
  TERSE_ASSIGN(const json::object verification, remote.Show(std::move(request), PrintVerification));
  return OutcomeOf(verification);
}

struct RemoveArguments {
  Remote remote;
  std::string name;
  bool force = false;
};

Status Remove(const RemoveArguments& given) {
  const std::string target = StrFormat("/api/v1/cluster/nodes/%s%s", PercentEncode(given.name),
                                       given.force ? "?force" : "");
  return given.remote.Run(Request("DELETE", target), [&given](const auto& /*empty*/) {
    std::cout << StrFormat("Removed %s.\n", given.name);
  });
}

}  // namespace

void AddClusterCommands(Command program) {
  Command cluster = program.Subcommand("cluster", "Look after a cluster of regions");

  Command status =
      cluster.Subcommand("status", "Show this node's peers, their lag and any conflicts");
  status.Does(ShowCluster).AddTo(status);

  Command verify = cluster.Subcommand("verify", "Check that every node has the same records");
  verify.Does(Verify).AddTo(verify);

  Command remove = cluster.Subcommand("remove", "Shut another node out of the cluster");
  RemoveArguments& removal = remove.Does(Remove);
  remove.Argument("NAME", removal.name, "From `terse cluster status`")
      .Flag("--force", removal.force,
            "Even without a majority; only if the rest are gone for good");
  removal.remote.AddTo(remove);
}

}  // namespace terse::cli
