#include "cluster/attempt.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "terse/base/bytes.h"

namespace terse::cluster {
namespace {

struct Obstacle {
  std::string why;
  bool lasting = false;  // There is no point in waiting.
};

constexpr std::string_view kNoMajority = "no majority of the regions can be reached";
constexpr std::string_view kContested = "another request is claiming it";

std::optional<Obstacle> ObstacleToAll(store::Reader& reader, const Local& local,
                                      const Roster& roster, const Attempt& attempt) {
  if (attempt.retired || !roster.Has(local.self)) return Obstacle{"this region is removed", true};
  if (!roster.IsMajority(attempt.reachable)) return Obstacle{std::string(kNoMajority), true};
  if (IsSound(reader, local.host.fingerprint)) return std::nullopt;
  return Obstacle{"this region is new or restored, and has not yet heard from every other",
                  (roster.voters() & ~attempt.reachable).any()};
}

std::optional<Obstacle> ObstacleTo(const Name& name, store::Reader& reader, const Options& options,
                                   const Roster& roster, const Slots& reachable) {
  const Slots away = roster.voters() & ~reachable;
  if (name.generator && (away | roster.unsettled()).test(*name.generator)) {
    return Obstacle{StrFormat("%s could have generated it as a code, and is away",
                              options.RegionOf(*name.generator)),
                    away.test(*name.generator)};
  }
  const std::vector<Lane> others = ListClaimants(reader, name.key);
  for (const Lane other : others) {
    if (!away.test(other.slot)) continue;
    return Obstacle{StrFormat("%s was claiming it, and is away", options.RegionOf(other.slot)),
                    true};
  }
  if (others.empty()) return std::nullopt;
  return Obstacle{std::string(kContested)};
}

Status Tally(const Attempt& attempt, size_t place, const Roster& roster) {
  Slots agreed;
  Slots answered;
  agreed.set(attempt.lane.slot);
  for (size_t slot = 0; slot < attempt.votes.size(); ++slot) {
    if (attempt.votes[slot].size() != attempt.names.size()) continue;
    answered.set(slot);
    agreed[slot] = attempt.votes[slot][place] == '1';
  }
  const std::optional<uint8_t> generator = attempt.names[place].generator;
  const bool unopposed = !generator || agreed.test(*generator) ||
                         !(roster.voters() | roster.unsettled()).test(*generator);
  if (roster.IsMajority(agreed) && unopposed) return OkStatus();
  if ((answered & ~agreed).any()) return Unavailable(std::string(kContested));
  return Unavailable(unopposed || !roster.IsMajority(agreed)
                         ? "no majority of the regions answered"
                         : "the region that could have generated it as a code did not answer");
}

}  // namespace

Attempt::Next Attempt::Propose(store::Transaction& transaction, const Local& local) {
  const Roster roster = Roster::Read(transaction, local.options);
  const std::optional<Obstacle> common = ObstacleToAll(transaction, local, roster, *this);
  open = !ReadClaim(transaction, lane).keys.empty();
  names.clear();
  hopeless.clear();
  votes = {};
  for (Name& name : claimant->Wanted(transaction)) {
    const std::optional<Obstacle> obstacle =
        common ? common : ObstacleTo(name, transaction, local.options, roster, reachable);
    if (!obstacle) {
      names.push_back(std::move(name));
    } else if (obstacle->lasting || last) {
      hopeless[name.key] = Unavailable(obstacle->why);
    } else {
      return Next::kRetry;
    }
  }
  if (names.empty()) {
    claimant->Commit(transaction, hopeless);
    return Next::kFinish;
  }
  open = true;
  stamp = OpenClaim(transaction, lane, names);
  return Next::kAsk;
}

Attempt::Next Attempt::Conclude(store::Transaction& transaction, const Local& local) {
  // The answers came behind their logs, so this is the membership that the voters knew, or later.
  const Roster roster = Roster::Read(transaction, local.options);
  const bool stands = ReadClaim(transaction, lane).stamp == stamp &&
                      IsSound(transaction, local.host.fingerprint) && roster.Has(local.self);
  Verdicts tallied = hopeless;
  for (size_t place = 0; stands && !retired && place < names.size(); ++place) {
    tallied[names[place].key].Update(Tally(*this, place, roster));
  }
  if (stands) CloseClaim(transaction, lane);
  open = !stands;
  // A name that has been taken meanwhile is no longer wanted, and the claimant refuses it itself.
  Verdicts verdicts;
  for (const Name& name : claimant->Wanted(transaction)) {
    const auto found = tallied.find(name.key);
    const Status& verdict = verdicts[name.key] =
        found != tallied.end() ? found->second : Unavailable(std::string(kContested));
    if (!verdict.ok() && !last && !hopeless.contains(name.key)) return Next::kRetry;
  }
  claimant->Commit(transaction, verdicts);
  return Next::kFinish;
}

bool Attempt::Won(const Roster& roster) const {
  for (size_t place = 0; place < names.size(); ++place) {
    if (!Tally(*this, place, roster).ok()) return false;
  }
  return true;
}

std::string Attempt::Question() const { return Fixed64(stamp) + lane.Key(); }

StatusOr<std::string> Vote(store::Reader& reader, const Local& local, std::string_view question) {
  ByteReader in(question);
  const store::Stamp stamp = in.Fixed64();
  const std::optional<Lane> lane = Lane::FromKey(in.rest());
  if (!local.voting() || !IsSound(reader, local.host.fingerprint)) {
    return Unavailable("does not vote yet");
  }
  const Claim claim = lane ? ReadClaim(reader, *lane) : Claim();
  if (claim.stamp != stamp) return Unavailable("does not have the claim");
  std::string votes;
  for (const std::string& key : claim.keys) {
    votes += ListClaimants(reader, key).size() == 1 ? '1' : '0';
  }
  return votes;
}

}  // namespace terse::cluster
