// One running server: every module, wired together.
#pragma once

#include <memory>

#include "terse/base/clock.h"
#include "terse/base/random.h"
#include "terse/base/status.h"
#include "terse/node/config.h"

namespace terse::node {

class Node {
 public:
  // Returns once it is serving. `clock` and `entropy` must outlive it.
  static StatusOr<std::unique_ptr<Node>> Start(Config config, const Clock& clock, Entropy& entropy);
  // Answers the requests that have begun, and makes every accepted write durable.
  virtual ~Node() = default;

  // With the port that it took, and the public URL that follows from that.
  virtual const Config& config() const = 0;
};

}  // namespace terse::node
