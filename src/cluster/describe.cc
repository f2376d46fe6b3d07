#include "cluster/describe.h"

#include <algorithm>

namespace terse::cluster {
namespace {

PeerState StateOf(const Local& local, const Peer& peer) {
  const Membership membership = local.standing().roster.Of(peer.member.name);
  if (membership == Membership::kFenced) return PeerState::kRemoving;
  if (membership != Membership::kMember) return PeerState::kRemoved;
  const Channel* channel = peer.up();
  if (channel == nullptr) return peer.down ? PeerState::kDown : PeerState::kConnecting;
  const bool filling =
      channel->view().empty || channel->view().filling || channel->outflow().stranded();
  return filling ? PeerState::kFilling : PeerState::kUp;
}

// The stamp of the entry after `index`, or of the last trimmed one if that is gone.
store::Stamp StampOfNext(store::Reader& reader, store::LogIndex index) {
  if (const store::Head trimmed = store::ReadTrimmed(reader); index < trimmed.index) {
    return trimmed.stamp;
  }
  const std::string encoded = store::ReadEncodedEntry(reader, index + 1);
  return store::EncodedEntry::Split(encoded).value_or(store::EncodedEntry()).stamp;
}

void AddLag(const Local& local, store::LogIndex confirmed, PeerReport& report) {
  const store::LogIndex durable = local.store.durable_index();
  report.lag_entries = durable - std::min(durable, confirmed);
  report.lag = Duration::zero();
  if (report.lag_entries == 0) return;
  const StatusOr<store::Stamp> oldest = local.store.ReadSnapshot(
      [confirmed](store::Reader& reader) { return StampOfNext(reader, confirmed); });
  if (oldest.ok()) report.lag = std::max(local.clock.Now() - store::TimeOf(*oldest), *report.lag);
}

std::string InSeconds(Duration duration) {
  return FormatDuration(std::chrono::round<std::chrono::seconds>(std::chrono::abs(duration)));
}

}  // namespace

std::string DescribeClock(const Peer& peer) {
  if (peer.up() == nullptr) return "";
  const PeerView& view = peer.channel->view();
  const Duration ahead = view.clock_ahead.value_or(Duration());
  // A pulse that was held up looks old.
  if (std::chrono::abs(ahead) <= store::kMaxClockLead + view.round_trip.value_or(Duration()))
    return "";
  return StrFormat("its clock is %s %s this node's", InSeconds(ahead),
                   ahead > Duration() ? "ahead of" : "behind");
}

PeerReport DescribePeer(const Local& local, const Peer& peer) {
  PeerReport report;
  report.member = peer.member;
  report.state = StateOf(local, peer);
  if (!local.standing().roster.Has(peer.member)) return report;
  if (const auto confirmed = ConfirmedBy(peer)) AddLag(local, *confirmed, report);
  report.error = peer.up() != nullptr ? DescribeClock(peer) : peer.error;
  if (peer.up() == nullptr) return report;
  const PeerView& view = peer.channel->view();
  const auto has = local.store.Read(store::ReadFrontier);
  if (has.ok()) report.missing_entries = view.has.CountBeyond(*has);
  report.voting = view.voting;
  report.round_trip = view.round_trip;
  report.clock_ahead = view.clock_ahead;
  return report;
}

std::vector<std::string> ListWarnings(const Local& local, const Mesh& mesh) {
  std::vector<std::string> warnings;
  if (local.removed()) {
    warnings.emplace_back(
        "this node was removed from the cluster; to join again, it must be empty");
  }
  if (!local.store.health().ok()) warnings.emplace_back("this node cannot write to its disk");
  if (!mesh.stranger().empty())
    warnings.push_back(StrFormat("refused a node: %s", mesh.stranger()));
  const store::Stamp latest = local.store.Read(store::ReadHead).value_or(store::Head()).stamp;
  if (const Duration lead = store::TimeOf(latest) - local.clock.Now();
      lead > 2 * store::kMaxClockLead) {
    warnings.push_back(StrFormat(
        "this node's clock was once ahead, so it dates new links %s too late; wiping it ends that",
        InSeconds(lead)));
  }
  return warnings;
}

}  // namespace terse::cluster
