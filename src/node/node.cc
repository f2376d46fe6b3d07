#include "terse/node/node.h"

#include <unistd.h>

#include <utility>

#include "node/installation.h"
#include "terse/api/api.h"
#include "terse/base/threads.h"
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

constexpr std::string_view kSingleRegion = "local";

class Site final : public http::Handler {
 public:
  Site(const api::Services& services, links::Resolver& resolver, const redirect::Options& options)
      : services_(services), redirector_(resolver, services.clicks, options, services.clock) {}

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

// The parts that can fail to open. The keys outlive the store, which calls them.
struct Storage {
  store::DataDirectory directory;
  std::unique_ptr<accounts::Keys> keys = nullptr;
  std::unique_ptr<store::Store> store = nullptr;
  Installation installation = {};
  std::unique_ptr<clicks::ClickService> clicks = nullptr;
};

StatusOr<Storage> OpenStorage(Config& config, const Clock& clock, Entropy& entropy) {
  TERSE_ASSIGN(auto directory, store::DataDirectory::Open(config.data_dir));
  Storage storage{.directory = std::move(directory)};
  config.store.path = storage.directory.database_path();
  auto store = store::Store::Open(config.store, clock, entropy);
  if (!store.ok()) return Within("cannot open the store in " + config.data_dir, store.status());
  storage.store = *std::move(store);
  TERSE_ASSIGN(storage.keys, accounts::Keys::Open(*storage.store, entropy));
  TERSE_ASSIGN(storage.installation, OpenInstallation(*storage.store, *storage.keys, entropy,
                                                      storage.directory.PathOf("admin.key")));
  const clicks::Identity identity{std::string(kSingleRegion), storage.installation.visitor_key,
                                  config.data_dir};
  TERSE_ASSIGN(storage.clicks, clicks::ClickService::Start(*storage.store, config.clicks, identity,
                                                           clock, entropy));
  return storage;
}

class RunningNode final : public Node {
 public:
  RunningNode(Config config, Storage storage, std::vector<Descriptor> listeners, Descriptor local,
              const Clock& clock, Entropy& entropy)
      : config_(std::move(config)),
        storage_(std::move(storage)),
        hot_map_(config_.hot_map_bytes),
        links_(*storage_.store, hot_map_, config_.links, storage_.installation.slot_key, entropy),
        readers_("read", kReaderThreads, kQueuedReads),
        workers_("api", std::max(kMinWorkerThreads, UsableCores()), kQueuedApiWork),
        resolver_(*storage_.store, hot_map_, readers_),
        warmer_(storage_.directory.PathOf("hot.names"), hot_map_, resolver_),
        services_{.clock = clock,
                  .store = *storage_.store,
                  .keys = *storage_.keys,
                  .links = links_,
                  .clicks = *storage_.clicks,
                  .hot_map = hot_map_,
                  .warmer = warmer_,
                  .workers = workers_,
                  .default_ack = config_.ack,
                  .region = kSingleRegion,
                  .started_at = clock.Now()},
        server_(
            std::move(listeners), std::move(local),
            [this] { return std::make_unique<Site>(services_, resolver_, config_.redirect); },
            config_.limits, clock) {}

  // From the top down, so that each layer has finished before the one below it stops.
  ~RunningNode() override {
    unlink(config_.socket_path().c_str());
    storage_.clicks->CancelUpkeep();
    storage_.store->CancelCompaction();
    server_.Drain(config_.drain_timeout);
    workers_.Stop();
    readers_.Stop();
    storage_.clicks.reset();
    storage_.store->Close();
  }

  const Config& config() const override { return config_; }

 private:
  const Config config_;
  Storage storage_;
  links::HotMap hot_map_;
  links::LinkService links_;
  WorkerPool readers_;
  WorkerPool workers_;
  links::Resolver resolver_;
  links::Warmer warmer_;
  const api::Services services_;
  http::Server server_;
};

}  // namespace

StatusOr<std::unique_ptr<Node>> Node::Start(Config config, const Clock& clock, Entropy& entropy) {
  if (config.threads == 0) config.threads = UsableCores();
  TERSE_ASSIGN(http::TcpListeners tcp, http::ListenTcp(config.listen, config.threads));
  config.listen = tcp.address;
  if (config.links.public_url.empty()) config.links.public_url = "http://" + tcp.address.ToString();
  TERSE_ASSIGN(Storage storage, OpenStorage(config, clock, entropy));
  TERSE_ASSIGN(Descriptor local, http::ListenUnix(config.socket_path()));
  return std::make_unique<RunningNode>(std::move(config), std::move(storage),
                                       std::move(tcp.sockets), std::move(local), clock, entropy);
}

}  // namespace terse::node
