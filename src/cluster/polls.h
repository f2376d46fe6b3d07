// Putting one question to several peers, across their reconnections, until a deadline.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "cluster/peer.h"

namespace terse::cluster {

struct Ballot {
  bool answered() const { return outcome == Outcome::kAnswered; }
  bool absent() const { return outcome == Outcome::kAbsent; }

  enum class Outcome : uint8_t { kSilent, kAbsent, kAnswered };

  const Peer* peer = nullptr;
  Outcome outcome = Outcome::kSilent;
  StatusOr<std::string> answer;  // Or why there is none, with the peer's name.
  ConnectionId asked_over = 0;
};

using Ballots = std::vector<Ballot>;

// Whether every region has answered, and every edge that is not away. An edge may hold entries that
// no region has, but it is not needed for anything.
bool HeardFromAll(const Ballots& ballots);

struct Poll {
  Topic topic{};
  std::string payload;
  Duration patience{};
  // If set, the poll ends as soon as this is true.
  absl::AnyInvocable<bool(const Ballots&)> enough = nullptr;
};

class Polls {
 public:
  explicit Polls(Local& local) : local_(local) {}

  // `done` runs in a task of its own, once no peer is silent or the patience has run out. An edge's
  // request is put only once. Any other is put again over a peer's new connection.
  void Start(std::span<const Peer* const> peers, Poll poll, Done<Ballots> done);
  void Record(const Channel& channel, Answer answer);
  // After time has passed or peers have changed.
  void Review();

 private:
  struct Running {
    Poll poll;
    Duration deadline;
    Ballots ballots;
    Done<Ballots> done;
  };
  using Iterator = std::map<uint64_t, Running>::iterator;

  void Review(Iterator running);
  static void Pursue(uint64_t id, const Poll& poll, Ballot& ballot);

  Local& local_;
  std::map<uint64_t, Running> running_;
  uint64_t last_id_ = 0;
};

}  // namespace terse::cluster
