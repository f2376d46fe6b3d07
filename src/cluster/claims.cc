#include "cluster/claims.h"

#include <algorithm>
#include <utility>

namespace terse::cluster {
namespace {

using namespace std::chrono_literals;
using Next = Attempt::Next;

constexpr Duration kDeadline = 5s;
constexpr Duration kVotePatience = 2s;
// A loser waits for a random part of this, which doubles with each try.
constexpr Duration kFirstPause = 20ms;
constexpr Duration kLongestPause = 640ms;
// An edge that was away may bring claims of a store that is long gone.
constexpr Duration kTidyPeriod = 10s;
constexpr size_t kMaxBytes = 64 * kMiB;
constexpr size_t kBookkeepingBytes = 2 * kKiB;

Status TooManyClaims() { return Unavailable("too many names are being claimed"); }

size_t WeightOf(const Claimant& claimant) { return claimant.bytes() + kBookkeepingBytes; }

void Count(const Ballots& ballots, Votes& votes) {
  for (const Ballot& ballot : ballots) {
    if (ballot.answer.ok()) votes.at(*ballot.peer->member.slot) = *ballot.answer;
  }
}

}  // namespace

void CloseOwnerless(store::Transaction& transaction, const Roster& roster) {
  for (const auto& [name, removed] : roster.removed()) {
    const std::optional<uint8_t> slot = removed.member.slot;
    // A region that has taken over the slot ends those claims itself.
    if (!slot || (roster.voters() | roster.unsettled()).test(*slot)) continue;
    for (const Lane lane : ListOpenLanes(transaction, *slot)) CloseClaim(transaction, lane);
  }
}

Slots Claims::Reachable() const {
  Slots reachable;
  reachable.set(*local_.self.slot);
  for (const Peer* peer : mesh_.voters()) {
    // One that is empty is about to be filled.
    reachable[*peer->member.slot] = peer->up() != nullptr || !peer->down;
  }
  return reachable;
}

void Claims::Start(std::unique_ptr<Claimant> claimant) {
  if (bytes_ > 0 && bytes_ + WeightOf(*claimant) > kMaxBytes) {
    claimant->Finish(TooManyClaims());
    return;
  }
  bytes_ += WeightOf(*claimant);
  auto attempt = std::make_shared<Attempt>();
  attempt->claimant = std::move(claimant);
  attempt->deadline = local_.clock.Elapsed() + kDeadline;
  Try(std::move(attempt));
}

void Claims::Try(Shared attempt) {
  uint16_t number = 0;
  while (number < kLanes && busy_.test(number)) ++number;
  if (number == kLanes) {
    without_lane_.push_back(std::move(attempt));
    return;
  }
  busy_.set(number);
  attempt->lane = {*local_.self.slot, number};
  Step(attempt, &Attempt::Propose);
}

void Claims::Step(const Shared& attempt, decltype(&Attempt::Propose) step) {
  attempt->reachable = Reachable();
  attempt->retired = local_.removed();
  attempt->last = local_.clock.Elapsed() >= attempt->deadline;
  const auto plan = [this, attempt, step](store::Transaction& transaction) {
    return StatusOr<Next>(std::invoke(step, *attempt, transaction, local_));
  };
  local_.Write(attempt->claimant->bytes(), plan, [this, attempt](const StatusOr<Next>& next) {
    if (next.ok() && *next == Next::kAsk) {
      Canvass(attempt);
      return;
    }
    Release(*attempt, next.ok());
    if (!next.ok() || *next == Next::kFinish) {
      Finish(*attempt, next.status());
      return;
    }
    const Duration longest =
        std::min(kFirstPause * (1 << std::min(attempt->tries++, 8)), kLongestPause);
    const Duration pause(1 + (local_.random.Next() % longest.count()));
    local_.network.After(pause, [this, attempt] { Try(attempt); });
  });
}

void Claims::Canvass(const Shared& attempt) {
  const auto won = [this, attempt](const Ballots& ballots) {
    Count(ballots, attempt->votes);
    return attempt->Won(local_.standing().roster);
  };
  polls_.Start(mesh_.voters(), {Topic::kVote, attempt->Question(), kVotePatience, won},
               [this, attempt](const Ballots& ballots) {
                 Count(ballots, attempt->votes);
                 Step(attempt, &Attempt::Conclude);
               });
}

void Claims::Release(const Attempt& attempt, bool stored) {
  busy_.reset(attempt.lane.number);
  untidy_ = untidy_ || attempt.open || !stored;
  while (!without_lane_.empty()) {
    Shared next = std::move(without_lane_.front());
    without_lane_.pop_front();
    if (local_.clock.Elapsed() < next->deadline) return Try(std::move(next));
    Finish(*next, TooManyClaims());
  }
}

void Claims::Finish(Attempt& attempt, const Status& stored) {
  bytes_ -= WeightOf(*attempt.claimant);
  attempt.claimant->Finish(stored);
}

void Claims::Tick() {
  const bool voting = local_.voting();
  const Duration now = local_.clock.Elapsed();
  untidy_ = untidy_ || !voting || now >= next_tidy_;
  // A peer that is still to be heard may know that this node's data was rolled back.
  if (!untidy_ || !voting || !local_.usable() ||
      std::ranges::any_of(mesh_.voters(), &Peer::unheard))
    return;
  untidy_ = false;
  next_tidy_ = now + kTidyPeriod;
  const auto tidy = [this, busy = busy_](store::Transaction& transaction) {
    if (!IsSound(transaction, local_.host.fingerprint)) return Unavailable("it does not vote");
    for (const Lane lane : ListOpenLanes(transaction, *local_.self.slot)) {
      if (lane.number >= kLanes || !busy.test(lane.number)) CloseClaim(transaction, lane);
    }
    CloseOwnerless(transaction, Roster::Read(transaction, local_.options));
    return OkStatus();
  };
  local_.Write(0, tidy, [this](const Status& stored) { untidy_ = untidy_ || !stored.ok(); });
}

}  // namespace terse::cluster
