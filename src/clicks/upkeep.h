// The background work on stored clicks, about once a minute.
#pragma once

#include <mutex>
#include <stop_token>
#include <thread>

#include "clicks/aggregator.h"
#include "terse/clicks/options.h"

namespace terse::clicks {

class Upkeep {
 public:
  Upkeep(store::Store& store, Aggregator& aggregator, Options options, const Clock& clock);
  ~Upkeep() { Cancel(); }

  // One round, now: purges deleted links, summarises and archives finished days, applies the
  // retention, and erases garbage. Safe from any thread.
  Status Run();
  // Makes a round give up, now and later.
  void Cancel() { stop_.request_stop(); }

 private:
  StatusOr<std::vector<DayManifest>> ReadManifest();
  Status FinishDays();

  store::Store& store_;
  Aggregator& aggregator_;
  const Options options_;
  const Clock& clock_;
  std::stop_source stop_;
  std::mutex mutex_;
  std::jthread thread_;
};

}  // namespace terse::clicks
