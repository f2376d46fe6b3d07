#include "terse/node/node.h"

#include <unistd.h>

#include <future>
#include <utility>

#include "node/installation.h"
#include "terse/api/api.h"
#include "terse/base/threads.h"
#include "terse/clicks/derived.h"
#include "terse/cluster/tls_network.h"
#include "terse/http/listener.h"
#include "terse/redirect/redirector.h"
#include "terse/store/data_directory.h"

namespace terse::node {
namespace {

// Readers mostly wait, and an SSD wants many reads at once. They are apart from the API's workers,
// so that no list or batch can hold up a redirect.
constexpr size_t kReaderThreads = 16;
constexpr size_t kQueuedReads = 16'384;
constexpr size_t kMinWorkerThreads = 4;
constexpr size_t kQueuedApiWork = 4'096;

// For another region to confirm the last writes and clicks of a node that is stopping.
constexpr Duration kHandOver = std::chrono::seconds(3);

std::string RegionOf(const Config& config) {
  return config.cluster.node.empty() ? "local" : config.cluster.node;
}

class Site final : public http::Handler {
 public:
  Site(const api::Services& services, links::Resolver& resolver, const redirect::Options& options)
      : services_(services),
        redirector_(resolver, services.clicks, services.cluster, options, services.clock) {}

  void Handle(const http::Request& request, http::Exchange& exchange) override {
    if (api::Owns(request.path)) {
      api::Handle(services_, request, exchange);
    } else {
      redirector_.Handle(request, exchange);
    }
  }

  std::optional<http::Response> Screen(const http::Request& head) override {
    if (api::Owns(head.path)) return api::Screen(services_, head);
    return redirect::Redirector::Screen(head);
  }

 private:
  const api::Services& services_;
  redirect::Redirector redirector_;
};

class RunningNode final : public Node {
 public:
  RunningNode(Config config, store::DataDirectory directory, const Clock& clock, Entropy& entropy)
      : config_(std::move(config)),
        directory_(std::move(directory)),
        clock_(clock),
        entropy_(entropy),
        hot_map_(config_.hot_map_bytes),
        readers_("read", kReaderThreads, kQueuedReads),
        workers_("api", std::max(kMinWorkerThreads, UsableCores()), kQueuedApiWork) {}

  // From the top down, so that each layer has finished before the one below it stops.
  ~RunningNode() override {
    if (server_) {
      unlink(config_.socket_path().c_str());
      clicks_->CancelUpkeep();
      store_->CancelCompaction();
      server_->Drain(config_.drain_timeout);
      if (cluster_) HandOver();
    }
    if (network_) network_->Stop();
    workers_.Stop();
    readers_.Stop();
    clicks_.reset();
    if (store_) store_->Close();
  }

  Status OpenStorage() {
    auto store = store::Store::Open(config_.store, clock_, entropy_);
    if (!store.ok()) return Within("cannot open the store in " + config_.data_dir, store.status());
    store_ = *std::move(store);
    TERSE_ASSIGN(keys_, accounts::Keys::Open(*store_, entropy_));
    TERSE_ASSIGN(installation_,
                 Installation::Open(*store_, *keys_, entropy_, directory_.PathOf("admin.key")));
    TERSE_TRY(network_ ? OpenCluster() : StandAlone());
    links_.emplace(*store_, hot_map_, config_.links, installation_->slot_key(), entropy_,
                   cluster_.get());
    const clicks::Identity identity{region_, installation_->visitor_key(), config_.data_dir};
    TERSE_ASSIGN(clicks_,
                 clicks::ClickService::Start(*store_, config_.clicks, identity, clock_, entropy_));
    return OkStatus();
  }

  Status ListenToPeers() {
    TERSE_ASSIGN(http::TcpListeners tcp, http::ListenTcp(*config_.cluster_listen, 1));
    TERSE_ASSIGN(network_, cluster::OpenTlsNetwork(std::move(tcp.sockets.front()),
                                                   config_.cluster_secret_file));
    return OkStatus();
  }

  Status Serve(std::vector<Descriptor> listeners) {
    TERSE_ASSIGN(Descriptor local, http::ListenUnix(config_.socket_path()));
    resolver_.emplace(*store_, hot_map_, readers_, /*in_cluster=*/cluster_ != nullptr);
    warmer_.emplace(directory_.PathOf("hot.names"), hot_map_, *resolver_);
    services_.emplace(api::Services{.clock = clock_,
                                    .store = *store_,
                                    .keys = *keys_,
                                    .links = *links_,
                                    .clicks = *clicks_,
                                    .cluster = cluster_.get(),
                                    .hot_map = hot_map_,
                                    .warmer = *warmer_,
                                    .workers = workers_,
                                    .default_ack = config_.ack,
                                    .region = region_,
                                    .started_at = clock_.Now()});
    if (cluster_) {
      clicks_->WatchForSnapshots();
      cluster_->Start();
    }
    const auto make_site = [this] {
      return std::make_unique<Site>(*services_, *resolver_, config_.redirect);
    };
    server_.emplace(std::move(listeners), std::move(local), make_site, config_.limits, clock_);
    return OkStatus();
  }

  const Config& config() const override { return config_; }

 private:
  Status StandAlone() {
    TERSE_TRY(cluster::CheckStandsAlone(*store_));
    if (installation_->exists()) return OkStatus();
    return store_->WriteAndWait(
        [this](store::Transaction& transaction) { return installation_->Found(transaction); });
  }

  Status OpenCluster() {
    TERSE_ASSIGN(const std::string fingerprint, directory_.Fingerprint());
    cluster::Host host{
        .fingerprint = StrFormat("%s %s %d", fingerprint, region_, config_.store.slot),
        .derived = clicks::DerivedState(),
        .adopting = [this] { return clicks_->adopting(); },
        .found =
            [this](store::Transaction& transaction) { return installation_->Found(transaction); },
        .serve =
            [this](const std::string& request, cluster::Done<std::string> respond) {
              api::ServeForwarded(*services_, request, std::move(respond));
            }};
    TERSE_ASSIGN(cluster_, cluster::Cluster::Open(config_.cluster, std::move(host), *store_,
                                                  *network_, clock_, entropy_));
    return OkStatus();
  }

  void HandOver() {
    if (!cluster_->takes_writes()) return;
    clicks_->Flush().IgnoreError();  // What is durable all the same must still be handed over.
    const auto confirmed = std::make_shared<std::promise<void>>();
    cluster_->AwaitReplica([confirmed](const Status& /*outcome*/) { confirmed->set_value(); });
    confirmed->get_future().wait_for(kHandOver);
  }

  const Config config_;
  const std::string region_ = RegionOf(config_);
  const store::DataDirectory directory_;
  const Clock& clock_;
  Entropy& entropy_;
  std::unique_ptr<cluster::Network> network_;
  std::unique_ptr<store::Store> store_;
  std::unique_ptr<accounts::Keys> keys_;
  std::unique_ptr<Installation> installation_;
  links::HotMap hot_map_;
  std::optional<links::LinkService> links_;
  std::unique_ptr<clicks::ClickService> clicks_;
  WorkerPool readers_;
  WorkerPool workers_;
  std::optional<links::Resolver> resolver_;
  std::optional<links::Warmer> warmer_;
  std::optional<api::Services> services_;
  std::optional<http::Server> server_;
  std::unique_ptr<cluster::Cluster> cluster_;  // It holds unanswered requests, so it goes first.
};

}  // namespace

StatusOr<std::unique_ptr<Node>> Node::Start(Config config, const Clock& clock, Entropy& entropy) {
  if (config.threads == 0) config.threads = UsableCores();
  TERSE_ASSIGN(http::TcpListeners tcp, http::ListenTcp(config.listen, config.threads));
  config.listen = tcp.address;
  if (config.links.public_url.empty()) config.links.public_url = "http://" + tcp.address.ToString();
  TERSE_ASSIGN(auto directory, store::DataDirectory::Open(config.data_dir));
  config.store.path = directory.database_path();
  cluster::Configure(config.cluster, config.store);

  auto node =
      std::make_unique<RunningNode>(std::move(config), std::move(directory), clock, entropy);
  if (node->config().cluster_listen) TERSE_TRY(node->ListenToPeers());
  TERSE_TRY(node->OpenStorage());
  TERSE_TRY(node->Serve(std::move(tcp.sockets)));
  return node;
}

}  // namespace terse::node
