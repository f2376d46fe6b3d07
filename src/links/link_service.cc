#include "terse/links/link_service.h"

#include <utility>

#include "links/content.h"
#include "links/creation.h"
#include "links/link_indexer.h"
#include "links/planner.h"
#include "links/scan_index.h"

namespace terse::links {
namespace {

class ClaimingCreation final : public cluster::Claimant {
 public:
  ClaimingCreation(Creation creation, LinkService::Done<StatusOr<Outcomes>> done)
      : creation_(std::move(creation)), done_(std::move(done)) {}

  std::vector<cluster::Name> Wanted(store::Transaction& transaction) override {
    return creation_.Wanted(transaction);
  }
  void Commit(store::Transaction& transaction, const cluster::Verdicts& verdicts) override {
    outcomes_ = creation_.Commit(transaction, verdicts);
  }
  void Finish(const Status& stored) override { done_(stored.ok() ? std::move(outcomes_) : stored); }
  size_t bytes() const override { return creation_.bytes(); }

 private:
  Creation creation_;
  LinkService::Done<StatusOr<Outcomes>> done_;
  StatusOr<Outcomes> outcomes_;
};

}  // namespace

LinkService::LinkService(store::Store& store, HotMap& hot_map, Options options,
                         const HashKey& slot_key, Entropy& entropy, cluster::Cluster* cluster)
    : store_(store),
      cluster_(cluster),
      options_(std::move(options)),
      indexer_(std::make_unique<LinkIndexer>(hot_map)),
      planner_(std::make_unique<Planner>(
          options_,
          CodeGenerator(entropy, slot_key, store.options().slot, options_.guess_odds,
                        /*heed_claims=*/cluster != nullptr),
          /*in_cluster=*/cluster != nullptr)) {
  store.Register(store::Kind::kLink, *indexer_);
}

LinkService::~LinkService() = default;

void LinkService::Create(CreateRequest request, Done<StatusOr<Outcomes>> done) {
  const store::Ack asked = request.ack;
  Creation creation(std::move(request), options_, *planner_);
  if (std::optional<Outcomes> refusal = creation.Refusal()) {
    done(*std::move(refusal));
  } else if (creation.has_alias() && cluster_ != nullptr) {
    cluster_->Claim(std::make_unique<ClaimingCreation>(std::move(creation), std::move(done)));
  } else {
    const store::Ack ack = creation.has_alias() ? store::Ack::kDisk : asked;
    const size_t bytes = creation.bytes();
    auto plan = [creation = std::move(creation)](store::Transaction& transaction) mutable {
      return creation.Commit(transaction, {});
    };
    store_.Write(ack, bytes, std::move(plan), std::move(done));
  }
}

void LinkService::Edit(LinkSelector selector, ContentPatch patch, Done<StatusOr<Link>> done) {
  const size_t bytes = BytesOf(patch);
  auto plan = [this, selector = std::move(selector),
               patch = std::move(patch)](store::Transaction& transaction) mutable {
    return planner_->Edit(transaction, selector, std::move(patch));
  };
  store_.Write(store::Ack::kDisk, bytes, std::move(plan), std::move(done));
}

void LinkService::Delete(LinkSelector selector, Done<Status> done) {
  auto plan = [selector = std::move(selector)](store::Transaction& transaction) {
    return Planner::Delete(transaction, selector);
  };
  store_.Write(store::Ack::kDisk, 0, std::move(plan), std::move(done));
}

StatusOr<Link> LinkService::Get(const std::string& name) {
  StatusOr<Link> link;
  TERSE_TRY(store_.Read([&](store::Reader& reader) { link = Select(reader, {name, {}}); }));
  return link;
}

StatusOr<Page<Link>> LinkService::List(const std::optional<std::string>& tag,
                                       const PageRequest& request) {
  return store_.Read([&](store::Reader& reader) { return ListLinks(reader, tag, request); });
}

StatusOr<uint64_t> LinkService::Count() { return store_.Read(CountLinks); }

StatusOr<Conflicts> LinkService::ListConflicts(size_t limit) {
  return store_.ReadSnapshot([limit](store::Reader& reader) {
    return Conflicts{CountDisplacedLinks(reader), ListDisplaced(reader, limit)};
  });
}

}  // namespace terse::links
