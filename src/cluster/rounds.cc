#include "cluster/rounds.h"

#include <utility>

namespace terse::cluster {
namespace {

using namespace std::chrono_literals;

constexpr Duration kRest = 10ms;
constexpr Duration kPatience = 2s;
constexpr size_t kMaxWaiting = 100'000;

Status OutcomeOf(const Ballots& ballots) {
  for (const Ballot& ballot : ballots) {
    if (!ballot.absent()) TERSE_TRY(Within("cannot catch up", ballot.answer.status()));
  }
  return OkStatus();
}

}  // namespace

void Rounds::Join(Done<Status> done) {
  if (waiting_ >= kMaxWaiting) {
    done(Unavailable("too many requests are waiting for other regions"));
    return;
  }
  ++waiting_;
  next_.push_back(std::move(done));
  if (!resting_) Begin();
}

void Rounds::Begin() {
  resting_ = !next_.empty();
  if (!resting_) return;
  local_.network.After(kRest, [this] { Begin(); });
  auto finish = [this, callers = std::exchange(next_, {})](const Ballots& ballots) mutable {
    waiting_ -= callers.size();
    // With its disk failing, this node is the one that is away.
    const bool away = !ballots.empty() && !local_.usable();
    const Status outcome =
        away ? Unavailable("cannot catch up: the disk is failing") : OutcomeOf(ballots);
    for (Done<Status>& done : callers) done(outcome);
  };
  const Duration patience = local_.usable() ? kPatience : Duration();
  polls_.Start(mesh_.voters(), {Topic::kRound, "", patience}, std::move(finish));
}

}  // namespace terse::cluster
