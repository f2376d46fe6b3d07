#include "node/cluster_config.h"

#include <algorithm>
#include <array>

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include "node/config_text.h"
#include "node/settings.h"
#include "terse/base/text.h"
#include "terse/store/stamp.h"

namespace terse::node {
namespace {

using cluster::Member;

std::string AddressOf(const Member& member) {
  return http::ListenAddress{member.host, member.port}.ToString();
}

// The resolver would take a name that ends in a number, such as 10.1, for an IP address.
bool IsHostName(std::string_view host) {
  constexpr size_t kMaxLength = 253;
  if (host.ends_with('.')) host.remove_suffix(1);
  const std::vector<std::string_view> labels = Split(host, '.');
  return host.size() <= kMaxLength && std::ranges::all_of(labels, IsPlainName) &&
         !ParseUnsigned(labels.back());
}

Status SetAddress(std::string_view text, Member& member) {
  const size_t colon = text.rfind(':');
  const uint64_t port = ParseUnsigned(text.substr(colon + 1)).value_or(0);
  const std::string_view host = text.substr(0, colon);
  const StatusOr<http::ListenAddress> ip = http::ListenAddress::Parse(text);
  if (colon == std::string_view::npos || port == 0 || port > UINT16_MAX ||
      (!ip.ok() && !IsHostName(host))) {
    return Invalid(Quote(text) +
                   " is not HOST:PORT, such as east.example:7100, 10.0.0.1:7100 or [fd00::1]:7100");
  }
  if (ip.ok() && ip->wildcard()) {
    return Invalid(Quote(text) + " cannot be dialled; it may stand in cluster.listen");
  }
  member.host = ip.ok() ? ip->host : absl::AsciiStrToLower(ToAbsl(host));
  member.port = port;
  return OkStatus();
}

Status SetSlot(std::string_view text, Member& member) {
  const std::optional<uint64_t> slot = ParseUnsigned(text);
  if (!slot || *slot >= store::kSlots) {
    return Invalid(StrFormat("%s is not a whole number from 0 to %d; an edge has no slot",
                             Quote(text), store::kSlots - 1));
  }
  member.slot = *slot;
  return OkStatus();
}

Status SetName(std::string_view text, Member& member) {
  TERSE_TRY(CheckNodeName(text));
  member.name = text;
  return OkStatus();
}

struct Field {
  std::string_view key;
  Status (*set)(std::string_view text, Member& member);
  bool (*same)(const Member& a, const Member& b);
};

constexpr std::array<Field, 3> kFields = {{
    {kNodeNameKey, SetName,
     [](const Member& a, const Member& b) { return EqualsIgnoringCase(a.name, b.name); }},
    {kNodeAddressKey, SetAddress,
     [](const Member& a, const Member& b) { return AddressOf(a) == AddressOf(b); }},
    {kNodeSlotKey, SetSlot, [](const Member& a, const Member& b) { return a.slot == b.slot; }},
}};

Status SetField(const std::string& key, const toml::node& value, const std::vector<Member>& earlier,
                Member& member) {
  const auto* field = std::ranges::find(kFields, key, &Field::key);
  if (field == kFields.end()) return UnknownKey(key);
  const StatusOr<std::string> text = ScalarText(value);
  TERSE_TRY(Within(key, text.ok() ? field->set(*text, member) : text.status()));
  for (const Member& other : earlier) {
    if (!field->same(member, other)) continue;
    return Invalid(StrFormat("%s: %s is repeated; the node %s has it already", key, Quote(*text),
                             Quote(other.name)));
  }
  return OkStatus();
}

StatusOr<Member> ParseNode(const toml::table& table, const std::vector<Member>& earlier,
                           const std::string& path) {
  Member member;
  for (const auto& [name, value] : table) {
    const std::string key = StrFormat("%s.%s", kNodesKey, name.str());
    TERSE_TRY(Within(PlaceOf(name.source(), path), SetField(key, value, earlier, member)));
  }
  if (!member.name.empty() && !member.host.empty()) return member;
  return Invalid(StrFormat("%s: this [[cluster.nodes]] entry has no %s",
                           PlaceOf(table.source(), path),
                           member.name.empty() ? "name" : "address"));
}

size_t CountRegions(const std::vector<Member>& nodes) {
  return std::ranges::count_if(nodes, [](const Member& node) { return node.slot.has_value(); });
}

// The error, after the place where `key` was set.
Status Blame(const Origins& origins, std::string_view key, const std::string& why) {
  const auto origin = origins.find(key);
  return origin == origins.end() ? Invalid(why) : Within(origin->second, Invalid(why));
}

// A forgotten name would otherwise start a second, separate service.
Status CheckSingleNode(const Config& config, const Origins& origins) {
  const auto needs_name = [&origins](std::string_view key) {
    return Blame(origins, key,
                 StrFormat("%s needs cluster.node (or TERSE_CLUSTER_NODE), this node's name", key));
  };
  if (!config.cluster.nodes.empty()) return needs_name(kNodesKey);
  for (const Setting& setting : Settings()) {
    if (setting.key.starts_with("cluster.") && setting.print(config) != setting.print({})) {
      return needs_name(setting.key);
    }
  }
  return OkStatus();
}

StatusOr<Member> FindSelf(const cluster::Options& cluster) {
  std::vector<std::string> names;
  for (const Member& node : cluster.nodes) {
    if (node.name == cluster.node) return node;
    names.push_back(node.name);
  }
  return Invalid(StrFormat("cluster.node: %s is not in [[cluster.nodes]], which lists %s",
                           Quote(cluster.node),
                           names.empty() ? "no node" : absl::StrJoin(names, ", ")));
}

Status CompleteMember(Config& config) {
  TERSE_ASSIGN(const Member self, FindSelf(config.cluster));
  if (config.cluster_secret_file.empty()) {
    return Invalid("a cluster needs cluster.secret_file; `openssl rand -hex 32` makes a secret");
  }
  if (config.links.public_url.empty()) {
    return Invalid(
        "a cluster needs http.public_url, so that every node gives the same short links");
  }
  if (config.cluster_listen) return OkStatus();
  const StatusOr<http::ListenAddress> own = http::ListenAddress::Parse(AddressOf(self));
  if (!own.ok()) {
    return Invalid(StrFormat(
        "cluster.listen is required, such as \"0.0.0.0:%d\", since %s is not an IP address",
        self.port, self.host));
  }
  config.cluster_listen = *own;
  return OkStatus();
}

}  // namespace

StatusOr<std::vector<Member>> ParseNodes(const toml::node& value, const std::string& path) {
  const std::string place = PlaceOf(value.source(), path);
  if (!value.is_array_of_tables()) {
    return Invalid(place + ": each node needs its own [[cluster.nodes]], with double brackets");
  }
  std::vector<Member> nodes;
  for (const toml::node& entry : *value.as_array()) {
    TERSE_ASSIGN(Member member, ParseNode(*entry.as_table(), nodes, path));
    nodes.push_back(std::move(member));
  }
  if (CountRegions(nodes) > 0) return nodes;
  return Invalid(place + ": no node has a slot, so all are edges; a cluster needs a region");
}

std::string PrintNodes(const std::vector<Member>& nodes) {
  std::string out;
  for (const Member& node : nodes) {
    out += StrFormat("\n[[%s]]\nname = \"%s\"\naddress = \"%s\"\n", kNodesKey, node.name,
                     AddressOf(node));
    if (node.slot) out += StrFormat("slot = %d\n", *node.slot);
  }
  return out;
}

Status CompleteCluster(Config& config, const Origins& origins) {
  if (config.cluster.node.empty()) {
    TERSE_TRY(CheckSingleNode(config, origins));
  } else if (const Status completed = CompleteMember(config); !completed.ok()) {
    return Blame(origins, "cluster.node", std::string(MessageOf(completed)));
  }
  if (config.ack == store::Ack::kReplica && CountRegions(config.cluster.nodes) < 2) {
    return Blame(origins, "store.ack",
                 "store.ack: \"replica\" needs a second region in [[cluster.nodes]]");
  }
  return OkStatus();
}

}  // namespace terse::node
