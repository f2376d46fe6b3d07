// How a store comes to be trusted: by founding the cluster, or by hearing from every other region.
#pragma once

#include <string>

#include "cluster/mesh.h"
#include "cluster/polls.h"

namespace terse::cluster {

class Joining {
 public:
  Joining(Local& local, const Mesh& mesh, Polls& polls)
      : local_(local), mesh_(mesh), polls_(polls) {}

  void Tick();
  // What it is waiting for; empty if nothing.
  std::string Explain() const;

 private:
  bool MayFound() const;
  void Found();
  void CatchUpFromAll();
  void SaveRegions();
  void Change(Local::Plan plan, std::string_view failure);

  Local& local_;
  const Mesh& mesh_;
  Polls& polls_;
  bool busy_ = false;
  Duration next_try_{};
  bool regions_saved_ = false;
};

}  // namespace terse::cluster
