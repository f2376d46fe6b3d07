#include "cluster/joining.h"

#include <algorithm>
#include <utility>
#include <vector>

#include <absl/strings/str_join.h>

#include "terse/base/log.h"

namespace terse::cluster {
namespace {

using namespace std::chrono_literals;

constexpr Duration kPatience = 20s;
constexpr Duration kPauseAfterFailure = 5s;

bool IsUp(const Peer* peer) { return peer->up() != nullptr; }
bool IsFilled(const Peer* peer) { return peer->filled() != nullptr; }

}  // namespace

void Joining::Tick() {
  if (busy_ || local_.filling || !local_.usable() || local_.clock.Elapsed() < next_try_) return;
  const Standing& standing = local_.standing();
  const std::vector<const Peer*> voters = mesh_.voters();
  if (standing.empty) {
    if (MayFound()) Found();
  } else if (!regions_saved_ && (voters.empty() || std::ranges::any_of(voters, IsUp))) {
    SaveRegions();
  } else if (!standing.sound && standing.roster.Has(local_.self) &&
             std::ranges::all_of(voters, IsFilled)) {
    CatchUpFromAll();
  }
}

bool Joining::MayFound() const {
  const auto has_data = [](const Peer& peer) {
    return peer.up() != nullptr && peer.channel->view().cluster != 0;
  };
  // An edge may be the last node with the data.
  return std::ranges::none_of(mesh_.peers(), &Peer::unheard) && local_.self.slot == 0 &&
         local_.standing().cluster == 0 && std::ranges::all_of(mesh_.voters(), IsUp) &&
         std::ranges::none_of(mesh_.peers(), has_data);
}

void Joining::Found() {
  const auto found = [&host = local_.host](store::Transaction& transaction) {
    if (ReadClusterId(transaction) != 0) return OkStatus();
    TERSE_TRY(host.found(transaction));
    Trust(transaction, host.fingerprint);
    return OkStatus();
  };
  Change(found, "cannot found the cluster");
}

// Afterwards it has every claim that it ever voted for, and every link that it ever shipped.
void Joining::CatchUpFromAll() {
  busy_ = true;
  auto trust = [&host = local_.host, &options = local_.options,
                asked = local_.standing().roster.voters(),
                epoch = local_.random.Next()](store::Transaction& transaction) {
    // An answer may have brought word of a region that has joined again.
    if ((Roster::Read(transaction, options).voters() & ~asked).any()) return OkStatus();
    // No region has what a lost snapshot left here. A gap in the log makes each take one from here.
    if (!ReadOwed(transaction).empty()) {
      store::Frontier gap;
      gap.Add({{.epoch = epoch}, 1});
      transaction.Skip(gap);
    }
    Forgive(transaction);
    Trust(transaction, host.fingerprint);
    return OkStatus();
  };
  auto done = [this, trust, rollbacks = local_.rollbacks(),
               snapshots = local_.snapshots](const Ballots& ballots) {
    busy_ = false;
    if (!HeardFromAll(ballots) || rollbacks != local_.rollbacks() ||
        snapshots != local_.snapshots) {
      return;
    }
    Change(trust, "cannot begin to vote");
  };
  polls_.Start(mesh_.members(), {Topic::kFence, "", kPatience}, std::move(done));
}

void Joining::SaveRegions() {
  std::vector<std::string> names;
  for (const Peer& peer : mesh_.peers()) {
    if (peer.member.slot) names.push_back(peer.member.name);
  }
  const auto save = [names = std::move(names)](store::Transaction& transaction) {
    SaveOtherRegions(transaction, names);
    return OkStatus();
  };
  busy_ = true;
  local_.Change(save, [this](const Status& stored) {
    busy_ = false;
    regions_saved_ = stored.ok();
  });
}

void Joining::Change(Local::Plan plan, std::string_view failure) {
  busy_ = true;
  local_.Change(std::move(plan), [this, failure](const Status& stored) {
    busy_ = false;
    if (stored.ok()) return;
    next_try_ = local_.clock.Elapsed() + kPauseAfterFailure;
    LogError(MessageOf(Within(failure, stored)));
  });
}

std::string Joining::Explain() const {
  const Standing& standing = local_.standing();
  if (local_.filling) return "this node is taking a snapshot";
  if (local_.removed() || (!standing.empty && (standing.sound || !local_.self.slot))) return "";
  std::vector<std::string> awaited;
  for (const Peer* peer : mesh_.voters()) {
    if (!(standing.empty ? IsUp(peer) : IsFilled(peer))) awaited.push_back(peer->member.name);
  }
  const std::string waiting =
      awaited.empty() ? "" : StrFormat("; waiting for %s", absl::StrJoin(awaited, ", "));
  if (!standing.empty) {
    return StrFormat(
        "this region is new or restored, and neither votes nor takes aliases until it "
        "has caught up from every other%s",
        waiting);
  }
  return StrFormat(
      "this node has no data. It fills from a region that has, and if none has, slot 0 "
      "founds the cluster once all are connected%s",
      waiting);
}

}  // namespace terse::cluster
