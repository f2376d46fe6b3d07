#include "links/creation.h"

#include <utility>

#include "links/content.h"
#include "links/name_index.h"
#include "terse/base/text.h"
#include "terse/links/name.h"

namespace terse::links {
namespace {

StatusOr<Draft> MakeDraft(StatusOr<NewLink>& given, accounts::AccountId owner,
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

// A link whose alias could not be claimed is tried again by a repeat of its request.
bool IsSettled(const std::optional<Outcomes>& earlier, size_t place) {
  return earlier && !absl::IsUnavailable((*earlier)[place].status());
}

}  // namespace

Creation::Creation(CreateRequest request, const Options& options, Planner& planner)
    : planner_(&planner) {
  drafts_.reserve(request.links.size());
  for (StatusOr<NewLink>& given : request.links) {
    const auto& draft = drafts_.emplace_back(MakeDraft(given, request.caller.account, options));
    bytes_ += sizeof draft + (draft.ok() ? BytesOf(draft->link.content) : 0);
    has_alias_ = has_alias_ || (draft.ok() && draft->link.chosen);
  }
  if (!request.idempotency_key.empty()) {
    receipt_.emplace(request.caller.account, request.idempotency_key, drafts_);
  }
}

std::optional<Outcomes> Creation::Refusal() const {
  if (receipt_ || drafts_.size() != 1 || drafts_.front().ok()) return std::nullopt;
  return Outcomes{drafts_.front().status()};
}

StatusOr<std::optional<Outcomes>> Creation::Earlier(store::Transaction& transaction) const {
  if (!receipt_) return std::nullopt;
  return receipt_->Replay(transaction, drafts_);
}

std::vector<cluster::Name> Creation::Wanted(store::Transaction& transaction) {
  std::vector<cluster::Name> names;
  const StatusOr<std::optional<Outcomes>> earlier = Earlier(transaction);
  for (size_t i = 0; earlier.ok() && i < drafts_.size(); ++i) {
    if (IsSettled(*earlier, i) || !drafts_[i].ok() || !drafts_[i]->link.chosen) continue;
    if (auto name = planner_->NameToClaim(transaction, drafts_[i]->link.name)) {
      names.push_back(*std::move(name));
    }
  }
  return names;
}

StatusOr<Outcomes> Creation::Commit(store::Transaction& transaction,
                                    const cluster::Verdicts& verdicts) {
  TERSE_ASSIGN(std::optional<Outcomes> earlier, Earlier(transaction));
  Outcomes outcomes;
  outcomes.reserve(drafts_.size());
  bool achieved = false;
  for (size_t i = 0; i < drafts_.size(); ++i) {
    if (IsSettled(earlier, i)) {
      outcomes.push_back(std::move((*earlier)[i]));
    } else {
      achieved |= outcomes.emplace_back(Create(transaction, drafts_[i], verdicts)).ok();
    }
  }
  // A request that achieved nothing leaves its key free for a corrected one.
  if (receipt_ && achieved) receipt_->Save(transaction, outcomes);
  return outcomes;
}

StatusOr<Created> Creation::Create(store::Transaction& transaction, StatusOr<Draft>& draft,
                                   const cluster::Verdicts& verdicts) {
  TERSE_TRY(draft.status());
  if (draft->link.chosen) {
    const auto verdict = verdicts.find(NameKey(draft->link.name));
    if (verdict != verdicts.end() && !verdict->second.ok()) {
      return Within(StrFormat("alias: cannot claim %s", Quote(draft->link.name)), verdict->second);
    }
  }
  return planner_->Create(transaction, *std::move(draft));
}

}  // namespace terse::links
