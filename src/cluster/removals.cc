#include "cluster/removals.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "terse/base/log.h"
#include "terse/base/text.h"

namespace terse::cluster {
namespace {

using namespace std::chrono_literals;

constexpr Duration kRetirePatience = 5s;
constexpr Duration kSettlePatience = 20s;
// Every removal claims this one name, so that two cannot both pass on the old majority.
constexpr std::string_view kMembershipName = "M";

Status SuggestForce(const Status& refusal) {
  return Unavailable(
      StrFormat("%s. If the others are gone for good, use --force", MessageOf(refusal)));
}

void FenceMember(store::Transaction& transaction, const Member& member) {
  if (ReadMembership(transaction, member.name) != Membership::kMember) return;
  SetMembership(transaction, member, member.slot ? Membership::kFenced : Membership::kSettled);
}

class AgreedRemoval final : public Claimant {
 public:
  AgreedRemoval(const Member& member, Done<Status> done)
      : member_(member), done_(std::move(done)) {}

  std::vector<Name> Wanted(store::Transaction& transaction) override {
    if (ReadMembership(transaction, member_.name) != Membership::kMember) return {};
    return {{std::string(kMembershipName), std::nullopt}};
  }
  void Commit(store::Transaction& transaction, const Verdicts& verdicts) override {
    if (!verdicts.empty()) verdict_ = verdicts.begin()->second;
    if (verdict_.ok()) FenceMember(transaction, member_);
  }
  void Finish(const Status& stored) override {
    done_(Within("cannot remove " + member_.name, stored.ok() ? verdict_ : stored));
  }
  size_t bytes() const override { return 0; }

 private:
  const Member& member_;
  Done<Status> done_;
  Status verdict_;
};

}  // namespace

StatusOr<const Peer*> Removals::Check(std::string_view name, bool force) const {
  if (name == local_.self.name) return Invalid("a node cannot remove itself; ask another region");
  if (!local_.self.slot) return Invalid("an edge cannot remove a node; ask a region");
  if (local_.standing().empty || local_.removed()) {
    return Invalid("this node has no data, or is removed itself; ask another region");
  }
  const auto named = [name](const Peer& peer) { return peer.member.name == name; };
  const auto peer = std::ranges::find_if(mesh_.peers(), named);
  if (peer == mesh_.peers().end()) {
    return NotFound(StrFormat("there is no node %s in this node's configuration", Quote(name)));
  }
  const Roster& roster = local_.standing().roster;
  if (force || !roster.IsVoter(peer->member) || roster.IsMajority(claims_.Reachable()))
    return &*peer;
  return SuggestForce(Unavailable("no majority of the regions can be reached"));
}

void Removals::Remove(std::string_view name, bool force, Done<Status> done) {
  const StatusOr<const Peer*> peer = Check(name, force);
  if (!peer.ok()) {
    done(peer.status());
    return;
  }
  // A node that is still there first stops taking writes, and hands over those that it has.
  auto fence = [this, force, done = std::move(done)](const Ballots& ballots) mutable {
    const Ballot& ballot = ballots.front();
    if (force || ballot.absent() || ballot.answer.ok()) {
      Fence(ballot.peer->member, force, std::move(done));
    } else {
      done(Within("cannot collect its last writes", ballot.answer.status()));
    }
  };
  polls_.Start({&*peer, 1}, {Topic::kRetire, "", kRetirePatience}, std::move(fence));
}

void Removals::Fence(const Member& member, bool force, Done<Status> done) {
  const auto fence = [&member](store::Transaction& transaction) {
    FenceMember(transaction, member);
    return OkStatus();
  };
  if (force || !member.slot) {
    local_.Change(fence, std::move(done));
    return;
  }
  auto show = [this, fence, done = std::move(done)](const Status& agreed) mutable {
    if (agreed.ok()) {
      local_.Change(fence, std::move(done));
    } else {
      done(SuggestForce(agreed));
    }
  };
  claims_.Start(std::make_unique<AgreedRemoval>(member, std::move(show)));
}

void Removals::Readmit(const Member& member) {
  if (!local_.voting() || local_.removed()) return;
  const auto readmit = [&member](store::Transaction& transaction) {
    if (ReadMembership(transaction, member.name) != Membership::kSettled) {
      return Unavailable("its removal is not settled");
    }
    SetMembership(transaction, member, Membership::kMember);
    return OkStatus();
  };
  local_.Change(readmit, [&member](const Status& stored) {
    if (stored.ok()) LogInfo(StrFormat("%s was removed, and joins again empty", member.name));
  });
}

void Removals::Tick() {
  const Roster& roster = local_.standing().roster;
  if (settling_ || roster.unsettled().none() || !local_.voting() || local_.removed()) return;
  const std::vector<const Peer*> voters = mesh_.voters();
  const auto stands_in_the_way = [this](const Peer* peer) {
    return peer->filled() == nullptr || peer->member.slot < local_.self.slot;
  };
  if (std::ranges::any_of(voters, stands_in_the_way)) return;
  settling_ = true;
  auto settle = [this, asked = roster](store::Transaction& transaction) {
    if (!IsSound(transaction, local_.host.fingerprint)) return OkStatus();
    for (const auto& [name, removed] : asked.removed()) {
      if (removed.membership == Membership::kFenced &&
          ReadMembership(transaction, name) == Membership::kFenced) {
        SetMembership(transaction, removed.member, Membership::kSettled);
      }
    }
    CloseOwnerless(transaction, Roster::Read(transaction, local_.options));
    return OkStatus();
  };
  polls_.Start(mesh_.members(), {Topic::kFence, "", kSettlePatience},
               [this, settle](const Ballots& ballots) {
                 settling_ = HeardFromAll(ballots);
                 if (settling_)
                   local_.Change(settle, [this](const Status& /*stored*/) { settling_ = false; });
               });
}

}  // namespace terse::cluster
