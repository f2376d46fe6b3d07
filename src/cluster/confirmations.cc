#include "cluster/confirmations.h"

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

namespace terse::cluster {
namespace {

using store::LogIndex;

constexpr Duration kPatience = std::chrono::seconds(5);

}  // namespace

void Confirmations::Await(LogIndex index, Done<Status> done) {
  waiters_.push_back({index, local_.clock.Elapsed() + kPatience, std::move(done)});
  Review();
}

void Confirmations::Review() {
  if (waiters_.empty()) return;
  LogIndex replicated = 0;
  bool hopeless = true;
  for (const Peer* peer : mesh_.voters()) {
    // What a peer confirmed over an earlier connection may have been wiped since.
    if (peer->up() != nullptr) replicated = std::max(replicated, ConfirmedBy(*peer).value_or(0));
    hopeless = hopeless && peer->up() == nullptr && peer->down;
  }
  const Duration now = local_.clock.Elapsed();
  while (!waiters_.empty()) {
    const bool confirmed = waiters_.front().index <= replicated;
    if (!confirmed && !hopeless && now < waiters_.front().deadline) return;
    Done<Status> done = std::move(waiters_.front().done);
    waiters_.pop_front();
    done(confirmed ? OkStatus()
                   : Unavailable("ack: the change is on this region's disk, but no other region "
                                 "has confirmed it"));
  }
}

void Confirmations::HoldLog() const {
  std::vector<LogIndex> confirmed;
  // A region that has lost its disk may have been part of another majority, for other entries.
  if (local_.voting()) confirmed.push_back(UINT64_MAX);
  for (const Peer* peer : mesh_.voters()) {
    if (IsVoting(*peer)) confirmed.push_back(ConfirmedBy(*peer).value_or(0));
  }
  std::ranges::sort(confirmed, std::greater());
  const size_t majority = local_.standing().roster.majority();
  // What an unfinished snapshot brought may have to be counted again, after a whole one.
  const bool unsure = local_.filling || !local_.standing().sound;
  LogIndex held = unsure || confirmed.size() < majority ? 0 : confirmed[majority - 1];
  for (const Peer& peer : mesh_.peers()) {
    if (peer.up() != nullptr) held = std::min(held, peer.channel->outflow().needed());
    // One that has not been heard of since the start may be a moment away.
    if (peer.unheard()) held = std::min(held, peer.confirmed.value_or(0));
  }
  local_.store.HoldLog(held);
}

}  // namespace terse::cluster
