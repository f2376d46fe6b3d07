#include "terse/links/link_service.h"

#include <algorithm>
#include <utility>

#include "links/content.h"
#include "links/link_indexer.h"
#include "links/planner.h"
#include "links/receipts.h"
#include "links/scan_index.h"
#include "terse/links/name.h"

namespace terse::links {
namespace {

// Everything that can be checked without the store, and so off the committing thread.
StatusOr<Draft> MakeDraft(StatusOr<NewLink> given, accounts::AccountId owner,
                          const Options& options) {
  TERSE_TRY(given.status());
  Draft draft{.link = {}, .length = given->length, .reuse = given->reuse};
  draft.link.owner = owner;
  TERSE_ASSIGN(draft.link.content, Patched({}, std::move(given->content), options.app_schemes));
  if (given->alias) {
    if (given->length) return Invalid("length: applies to a generated code, not to an alias");
    StatusOr<std::string> name = CheckAlias(*given->alias);
    if (!name.ok()) return Within("alias", name.status());
    draft.link.name = *std::move(name);
    draft.link.chosen = true;
  }
  if (draft.length && (*draft.length < kMinCodeLength || *draft.length > kMaxCodeLength)) {
    return Invalid(StrFormat("length: must be from %d to %d", kMinCodeLength, kMaxCodeLength));
  }
  return draft;
}

StatusOr<Outcomes> CreateAll(store::Transaction& transaction, Planner& planner,
                             std::span<StatusOr<Draft>> drafts,
                             const std::optional<Receipt>& receipt) {
  if (receipt) {
    TERSE_ASSIGN(std::optional<Outcomes> earlier, receipt->Replay(transaction, drafts));
    if (earlier) return *std::move(earlier);
  }
  Outcomes outcomes;
  outcomes.reserve(drafts.size());
  for (StatusOr<Draft>& draft : drafts) {
    outcomes.push_back(draft.ok() ? planner.Create(transaction, *std::move(draft))
                                  : draft.status());
  }
  // A request that achieved nothing leaves its key free for a corrected one.
  if (receipt && std::ranges::any_of(outcomes, &StatusOr<Created>::ok)) {
    receipt->Save(transaction, outcomes);
  }
  return outcomes;
}

}  // namespace

LinkService::LinkService(store::Store& store, HotMap& hot_map, Options options,
                         const HashKey& slot_key, Entropy& entropy)
    : store_(store),
      options_(std::move(options)),
      indexer_(std::make_unique<LinkIndexer>(hot_map)),
      planner_(std::make_unique<Planner>(
          options_, CodeGenerator(entropy, slot_key, store.options().slot, options_.guess_odds))) {
  store.Register(store::Kind::kLink, *indexer_);
}

LinkService::~LinkService() = default;

void LinkService::Create(CreateRequest request, Done<StatusOr<Outcomes>> done) {
  std::vector<StatusOr<Draft>> drafts;
  drafts.reserve(request.links.size());
  size_t bytes = 0;
  for (StatusOr<NewLink>& given : request.links) {
    const auto& draft =
        drafts.emplace_back(MakeDraft(std::move(given), request.caller.account, options_));
    bytes += sizeof draft + (draft.ok() ? BytesOf(draft->link.content) : 0);
    if (draft.ok() && draft->link.chosen) request.ack = store::Ack::kDisk;
  }
  std::optional<Receipt> receipt;
  if (!request.idempotency_key.empty()) {
    receipt.emplace(request.caller.account, request.idempotency_key, drafts);
  } else if (drafts.size() == 1 && !drafts.front().ok()) {
    done(Outcomes{drafts.front().status()});
    return;
  }
  auto plan = [this, drafts = std::move(drafts),
               receipt = std::move(receipt)](store::Transaction& transaction) mutable {
    return CreateAll(transaction, *planner_, drafts, receipt);
  };
  store_.Write(request.ack, bytes, std::move(plan), std::move(done));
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

}  // namespace terse::links
