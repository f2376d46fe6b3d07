// Creating, reading, editing and deleting links.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/functional/any_invocable.h>

#include "terse/accounts/caller.h"
#include "terse/base/page.h"
#include "terse/base/random.h"
#include "terse/base/status.h"
#include "terse/cluster/cluster.h"
#include "terse/links/link.h"
#include "terse/links/options.h"
#include "terse/store/store.h"

namespace terse::links {

class HotMap;
class Planner;

struct Created {
  Link link;
  bool reused = false;
};

// One for each requested link, in order.
using Outcomes = std::vector<StatusOr<Created>>;

struct CreateRequest {
  accounts::Caller caller;
  // An error stands for a link that could not be read, and keeps its place in the outcomes.
  std::vector<StatusOr<NewLink>> links;
  // A request with an alias waits for the disk whatever this says, or two callers could both be
  // told that they have it.
  store::Ack ack = store::Ack::kDisk;
  std::string idempotency_key;  // Empty for none.
};

struct LinkSelector {
  std::string name;
  // If present, the link must be at one of these versions.
  std::optional<std::vector<store::Stamp>> versions;
};

// The live links that lost their name to another link.
struct Conflicts {
  uint64_t count = 0;
  std::vector<Link> newest;
};

// Safe to call from any thread. The writes never wait, and call `done` on any thread; the reads
// wait for the disk.
class LinkService {
 public:
  template <typename Result>
  using Done = absl::AnyInvocable<void(Result)>;

  // Must live until `store` is closed. `slot_key` is read at each create, so a node that is still
  // empty can set it later. `cluster` is null on a single node.
  LinkService(store::Store& store, HotMap& hot_map, Options options, const HashKey& slot_key,
              Entropy& entropy, cluster::Cluster* cluster = nullptr);
  ~LinkService();

  // The links that succeed commit together.
  void Create(CreateRequest request, Done<StatusOr<Outcomes>> done);
  void Edit(LinkSelector selector, ContentPatch patch, Done<StatusOr<Link>> done);
  void Delete(LinkSelector selector, Done<Status> done);

  StatusOr<Link> Get(const std::string& name);
  // Newest first.
  StatusOr<Page<Link>> List(const std::optional<std::string>& tag, const PageRequest& request);
  StatusOr<uint64_t> Count();
  StatusOr<Conflicts> ListConflicts(size_t limit);

  bool IsDurable(const Link& link) const { return store_.IsDurable(link.version); }
  const Options& options() const { return options_; }

 private:
  store::Store& store_;
  cluster::Cluster* const cluster_;
  const Options options_;
  const std::unique_ptr<store::Indexer> indexer_;
  const std::unique_ptr<Planner> planner_;
};

}  // namespace terse::links
