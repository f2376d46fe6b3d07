#include "cluster/filler.h"

#include <algorithm>
#include <tuple>

#include "terse/base/log.h"

namespace terse::cluster {
namespace {

using namespace std::chrono_literals;

// Frontiers are a moment old, so a node that seems to be behind may not be.
constexpr Duration kPatience = 500ms;
// Before two nodes merge at a loss, a third may have all that each lacks.
constexpr Duration kPatienceBeforeLoss = 5s;
constexpr Duration kPatienceForAbsent = 1h;

uint64_t SizeOf(const store::Frontier& frontier) { return frontier.CountBeyond({}); }

}  // namespace

void Filler::Tick() {
  if (source_ != nullptr && (!source_->channel || source_->channel->connection() != connection_)) {
    LogWarning(StrFormat("the snapshot from %s was cut off", source_->member.name));
    Stop();
  }
  const Standing& standing = local_.standing();
  if (source_ != nullptr || refreshing_ || standing.awaits_adoption) return;
  const std::vector<const Peer*> ahead = ListAhead();
  if (ahead.empty()) {
    behind_since_.reset();
    return;
  }
  const Duration now = local_.clock.Elapsed();
  if (!behind_since_) behind_since_ = now;
  if (!standing.empty && now - *behind_since_ < kPatience) return;
  for (const Peer* peer : ahead) {
    // Then all that its clicks lack is still in this node's log.
    if (peer->channel->view().has.Covers(standing.floor)) return Fetch(*peer, true);
  }
  for (const Peer* peer : ahead) {
    if (ShouldMergeFirst(*peer->channel, now - *behind_since_)) return Fetch(*peer, false);
  }
}

std::vector<const Peer*> Filler::ListAhead() const {
  const Standing& standing = local_.standing();
  std::vector<const Peer*> ahead;
  for (const Peer& peer : mesh_.peers()) {
    if (peer.filled() == nullptr) continue;
    const PeerView& view = peer.channel->view();
    if (standing.empty || (!standing.has.Covers(view.floor) && !LogsWillHelp(view))) {
      ahead.push_back(&peer);
    }
  }
  std::ranges::sort(ahead, {}, [](const Peer* peer) {
    const PeerView& view = peer->channel->view();
    return std::tuple(!view.voting, !peer->member.slot, view.round_trip, peer);
  });
  return ahead;
}

bool Filler::LogsWillHelp(const PeerView& ahead) const {
  const store::Frontier& has = local_.standing().has;
  const store::Frontier lacking = ahead.floor.Beyond(has);
  return std::ranges::any_of(mesh_.peers(), [&](const Peer& peer) {
    if (peer.filled() == nullptr || !has.Covers(peer.channel->view().floor)) return false;
    return std::ranges::any_of(lacking, [&](const auto& last) {
      return peer.channel->view().has.LastOf(last.first) > has.LastOf(last.first);
    });
  });
}

// Each has trimmed entries that the other lacks, so only one's clicks can stay whole. The one that
// has trimmed more takes the other's records, and the other can then take a whole snapshot.
bool Filler::ShouldMergeFirst(const Channel& ahead, Duration waited) const {
  bool all_here = true;
  for (const Peer* peer : mesh_.voters()) {
    all_here = all_here && peer->up() != nullptr && !peer->channel->view().filling;
  }
  return waited >= (all_here ? kPatienceBeforeLoss : kPatienceForAbsent) &&
         std::pair(SizeOf(local_.standing().floor), local_.self.name) >
             std::pair(SizeOf(ahead.view().floor), ahead.member().name);
}

void Filler::Fetch(const Peer& from, bool with_derived) {
  const std::string& name = from.member.name;
  if (with_derived) {
    LogInfo(StrFormat("filling from a snapshot of %s", name));
  } else {
    LogError(
        StrFormat("%s and this node have each trimmed their log past the other. Their links "
                  "are merged whole, but the clicks that only %s had, and trimmed, are lost",
                  name, name));
  }
  source_ = &from;
  connection_ = from.channel->connection();
  with_derived_ = with_derived;
  local_.filling = true;
  ++local_.snapshots;
  local_.store.HoldLog(0);
  from.channel->FetchSnapshot(with_derived, [this, &name] {
    LogInfo(StrFormat("the snapshot of %s is complete", name));
    Stop();
  });
}

// Nothing is decided again until the standing shows what the snapshot brought.
void Filler::Stop() {
  source_ = nullptr;
  behind_since_.reset();
  refreshing_ = true;
  local_.Change([](store::Transaction& /*transaction*/) { return OkStatus(); },
                [this](const Status& /*stored*/) { refreshing_ = local_.filling = false; });
}

}  // namespace terse::cluster
