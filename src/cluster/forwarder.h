// An edge's way to have a region make its writes.
#pragma once

#include <cstddef>
#include <string>

#include "cluster/mesh.h"
#include "cluster/polls.h"

namespace terse::cluster {

class Forwarder {
 public:
  Forwarder(const Mesh& mesh, Polls& polls) : mesh_(mesh), polls_(polls) {}

  void Forward(std::string request, Done<StatusOr<std::string>> done);

 private:
  const Mesh& mesh_;
  Polls& polls_;
  size_t bytes_ = 0;  // In flight.
};

}  // namespace terse::cluster
