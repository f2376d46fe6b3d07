#include "servers/link_watcher.h"

#include <algorithm>
#include <thread>

namespace terse::bench {
namespace {

constexpr Nanos kPeriod = 2ms;

}  // namespace

LinkWatcher::LinkWatcher(const TerseApi& api, uint64_t known)
    : sightings_(std::async(std::launch::async, &LinkWatcher::Watch, this, api, known)) {}

StatusOr<std::vector<Instant>> LinkWatcher::Finish(size_t count) {
  wanted_ = count;
  TERSE_ASSIGN(std::vector<Instant> sightings, sightings_.get());
  TERSE_TRY(CheckCount("new links", sightings.size(), count));
  return sightings;
}

StatusOr<std::vector<Instant>> LinkWatcher::Watch(const TerseApi& api, uint64_t known) const {
  Fetcher fetcher = StatusFetcher(api);
  std::vector<Instant> sightings;
  Watchdog watchdog;
  while (sightings.size() < wanted_) {
    const Instant asked = SteadyClock::now();
    TERSE_ASSIGN(const TerseStatus status, FetchStatus(fetcher));
    if (status.links < known + sightings.size()) return Invalid("the number of links fell");
    sightings.resize(status.links - known, SteadyClock::now());
    TERSE_TRY(Within("waiting for new links", watchdog.Check(asked, sightings.size())));
    std::this_thread::sleep_until(asked + kPeriod);
  }
  return sightings;
}

}  // namespace terse::bench
