#include "cluster/forwarder.h"

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

namespace terse::cluster {
namespace {

// Longer than a claim and a second region's confirmation together.
constexpr Duration kPatience = std::chrono::seconds(15);
constexpr size_t kMaxBytes = 64 * kMiB;
constexpr size_t kBookkeepingBytes = kKiB;

// Less is better. A region that votes can also take aliases.
auto RankOf(const Peer* peer) {
  const Channel* channel = peer->filled();
  if (channel == nullptr) return std::tuple(peer->absent() ? 3 : 2, Duration());
  const PeerView& view = channel->view();
  return std::tuple(view.voting && !view.filling ? 0 : 1,
                    view.round_trip.value_or(Duration::max()));
}

}  // namespace

void Forwarder::Forward(std::string request, Done<StatusOr<std::string>> done) {
  const std::vector<const Peer*> regions = mesh_.voters();
  const auto nearest = std::ranges::min_element(regions, {}, RankOf);
  const size_t bytes = request.size() + kBookkeepingBytes;
  if (nearest == regions.end() || (*nearest)->absent()) {
    done(Unavailable("this edge can reach no region"));
  } else if (bytes_ > 0 && bytes_ + bytes > kMaxBytes) {
    done(Unavailable("too many writes are waiting for a region"));
  } else {
    bytes_ += bytes;
    polls_.Start({nearest, 1}, {Topic::kForward, std::move(request), kPatience},
                 [this, bytes, done = std::move(done)](Ballots ballots) mutable {
                   bytes_ -= bytes;
                   done(std::move(ballots.front().answer));
                 });
  }
}

}  // namespace terse::cluster
