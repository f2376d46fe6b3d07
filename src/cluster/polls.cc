#include "cluster/polls.h"

#include <algorithm>
#include <utility>

#include "terse/base/text.h"

namespace terse::cluster {
namespace {

using Outcome = Ballot::Outcome;

Status Failure(const Ballot& ballot, std::string_view what) {
  return Unavailable(StrFormat("%s %s", ballot.peer->member.name, what));
}

}  // namespace

bool HeardFromAll(const Ballots& ballots) {
  return std::ranges::all_of(ballots, [](const Ballot& ballot) {
    return ballot.answer.ok() || (ballot.absent() && !ballot.peer->member.slot);
  });
}

void Polls::Start(std::span<const Peer* const> peers, Poll poll, Done<Ballots> done) {
  Ballots ballots(peers.size());
  for (size_t i = 0; i < peers.size(); ++i) ballots[i].peer = peers[i];
  const Duration deadline = local_.clock.Elapsed() + poll.patience;
  Running running{std::move(poll), deadline, std::move(ballots), std::move(done)};
  Review(running_.emplace(++last_id_, std::move(running)).first);
}

void Polls::Record(const Channel& channel, Answer answer) {
  const auto running = running_.find(answer.id);
  if (running == running_.end()) return;
  for (Ballot& ballot : running->second.ballots) {
    if (ballot.asked_over != channel.connection()) continue;
    ballot.outcome = Outcome::kAnswered;
    if (answer.ok) {
      ballot.answer = std::move(answer.payload);
    } else {
      ballot.answer = Failure(ballot, Printable(answer.payload));
    }
    break;
  }
  Review(running);
}

void Polls::Review() {
  for (auto next = running_.begin(); next != running_.end();) Review(next++);
}

void Polls::Review(Iterator running) {
  auto& [poll, deadline, ballots, done] = running->second;
  bool waiting = false;
  for (Ballot& ballot : ballots) {
    if (!ballot.answered()) Pursue(running->first, poll, ballot);
    waiting = waiting || ballot.outcome == Outcome::kSilent;
  }
  if (waiting && local_.clock.Elapsed() < deadline && !(poll.enough && poll.enough(ballots)))
    return;
  for (Ballot& ballot : ballots) {
    if (ballot.outcome == Outcome::kSilent)
      ballot.answer = Failure(ballot, "did not answer in time");
  }
  local_.network.Post([done = std::move(done), ballots = std::move(ballots)]() mutable {
    done(std::move(ballots));
  });
  running_.erase(running);
}

void Polls::Pursue(uint64_t id, const Poll& poll, Ballot& ballot) {
  Channel* channel = ballot.peer->filled();
  if (channel != nullptr && channel->connection() == ballot.asked_over) return;
  const bool spent = poll.topic == Topic::kForward && ballot.asked_over != 0;
  if (spent || ballot.peer->absent()) {
    ballot.outcome = Outcome::kAbsent;
    const bool empty = !spent && ballot.peer->up() != nullptr;
    ballot.answer = Failure(ballot, empty ? "has no data yet" : "is not connected");
    return;
  }
  ballot.outcome = Outcome::kSilent;
  if (channel == nullptr) return;
  ballot.asked_over = channel->connection();
  channel->Send({id, poll.topic, poll.payload});
}

}  // namespace terse::cluster
