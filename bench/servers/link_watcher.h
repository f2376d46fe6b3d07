// When links become visible in a region.
#pragma once

#include <atomic>
#include <cstdint>
#include <future>
#include <vector>

#include "servers/terse_api.h"

namespace terse::bench {

// Asks a server for its number of links every 2 ms, from a thread of its own. Unlike a visit or a
// read of one link, that never waits for another region.
class LinkWatcher {
 public:
  // `known` links are there already.
  LinkWatcher(const TerseApi& api, uint64_t known);
  ~LinkWatcher() { wanted_ = 0; }

  // Waits for `count` new links. For each in turn, gives when the first reply that counted it came.
  StatusOr<std::vector<Instant>> Finish(size_t count);

 private:
  StatusOr<std::vector<Instant>> Watch(const TerseApi& api, uint64_t known) const;

  std::atomic<size_t> wanted_ = SIZE_MAX;
  std::future<StatusOr<std::vector<Instant>>> sightings_;
};

}  // namespace terse::bench
