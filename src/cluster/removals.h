// Taking a node out of the cluster, and letting it back in.
#pragma once

#include <string>
#include <string_view>

#include "cluster/claims.h"
#include "cluster/mesh.h"
#include "cluster/polls.h"

namespace terse::cluster {

class Removals {
 public:
  Removals(Local& local, const Mesh& mesh, Polls& polls, Claims& claims)
      : local_(local), mesh_(mesh), polls_(polls), claims_(claims) {}

  void Remove(std::string_view name, bool force, Done<Status> done);
  // For a removed node that has come back empty.
  void Readmit(const Member& member);
  // The region with the lowest slot settles each removal: once the survivors have all fenced the
  // node and given up what they have of it, it ends the node's claims and frees its slot.
  void Tick();

 private:
  StatusOr<const Peer*> Check(std::string_view name, bool force) const;
  void Fence(const Member& member, bool force, Done<Status> done);

  Local& local_;
  const Mesh& mesh_;
  Polls& polls_;
  Claims& claims_;
  bool settling_ = false;
};

}  // namespace terse::cluster
