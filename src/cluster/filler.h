// Decides when this node takes a snapshot, and from whom.
#pragma once

#include <optional>
#include <vector>

#include "cluster/mesh.h"

namespace terse::cluster {

class Filler {
 public:
  Filler(Local& local, const Mesh& mesh) : local_(local), mesh_(mesh) {}

  void Tick();
  // Whether it is taking a snapshot that will replace its derived state.
  bool replacing() const { return source_ != nullptr && with_derived_; }

 private:
  // The peers whose logs cannot bring this node up to date, best first.
  std::vector<const Peer*> ListAhead() const;
  bool LogsWillHelp(const PeerView& ahead) const;
  bool ShouldMergeFirst(const Channel& ahead, Duration waited) const;
  void Fetch(const Peer& from, bool with_derived);
  void Stop();

  Local& local_;
  const Mesh& mesh_;
  std::optional<Duration> behind_since_;
  const Peer* source_ = nullptr;
  ConnectionId connection_ = 0;
  bool with_derived_ = false;
  bool refreshing_ = false;
};

}  // namespace terse::cluster
