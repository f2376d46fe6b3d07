#include "servers/regions.h"

namespace terse::bench {
namespace {

constexpr const char* kConfig = R"(
[http]
public_url = "https://s.example"

[cluster]
node = "%s"
listen = "127.0.0.1:%d"
secret_file = "cluster.secret"
%s)";

constexpr const char* kMember = R"(
[[cluster.nodes]]
name = "%s"
address = "127.0.0.1:%d"
slot = %d
)";

}  // namespace

StatusOr<Regions> Regions::Create(std::vector<Site> sites, const Path& program) {
  Regions regions;
  std::vector<uint16_t> ports(sites.size());
  std::string members;
  for (size_t slot = 0; slot < sites.size(); ++slot) {
    TERSE_ASSIGN(ports[slot], FreePort());
    TERSE_ASSIGN(regions.proxies_.emplace_back(), DelayProxy::Start(ports[slot]));
    members += StrFormat(kMember, sites[slot].name, regions.proxies_.back()->port(), slot);
  }
  const std::string secret = NewSecret();
  for (size_t slot = 0; slot < sites.size(); ++slot) {
    const auto& server = regions.servers_.emplace_back(std::make_unique<TerseServer>(
        std::move(sites[slot]), program, Environment{"TERSE_CONFIG=terse.toml"}));
    TERSE_TRY(ReplaceFile(server->folder() / "cluster.secret", secret));
    TERSE_TRY(WriteFile(server->folder() / "terse.toml",
                        StrFormat(kConfig, server->name(), ports[slot], members)));
  }
  return regions;
}

Status Regions::Start() const {
  for (const auto& server : servers_) TERSE_TRY(server->StartUnready());
  for (const auto& server : servers_) TERSE_TRY(server->AwaitReady());
  for (const auto& server : servers_) {
    TERSE_TRY(server->UseKeyOf(*servers_.front()));
    Progress(StrFormat("%s has pid %d", server->name(), server->pid()));
  }
  return AwaitSettled();
}

Status Regions::AwaitSettled() const {
  for (const auto& server : servers_) {
    TERSE_TRY(WaitFor(server->name() + " to settle", 5min, 50ms, [&]() -> StatusOr<bool> {
      TERSE_ASSIGN(const ClusterStatus cluster, server->Explain(FetchClusterStatus(server->api())));
      return cluster.voting && cluster.peers_in_step == servers_.size() - 1;
    }));
  }
  for (const auto& server : servers_) TERSE_TRY(server->AwaitQuiet());
  return OkStatus();
}

Status Regions::Verify() const { return VerifyCluster(servers_.front()->api()); }

}  // namespace terse::bench
