// Click analytics: recording, and every question about what was recorded. docs/architecture.md
// follows a click from the redirect to the disk.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <shared_mutex>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include <absl/functional/function_ref.h>

#include "terse/base/page.h"
#include "terse/base/random.h"
#include "terse/base/status.h"
#include "terse/clicks/options.h"
#include "terse/clicks/recorder.h"
#include "terse/clicks/statistics.h"
#include "terse/store/store.h"

namespace terse::clicks {

class Collector;
class Counting;

struct Identity {
  std::string region;
  // The installation's. It is not read before the first click, and must outlive the service.
  const HashKey& visitor_key;
  std::string scratch_directory;
};

// This process's clicks, bots included.
struct Counters {
  uint64_t recorded = 0;
  uint64_t waiting = 0;  // Of those, not yet durable.
  uint64_t dropped = 0;
  uint64_t forwarding_ignored = 0;
};

// Safe to call from any thread. All but counters() may wait for the disk.
class ClickService {
 public:
  // Must be destroyed before `store` is closed, and after the last click is recorded. It then
  // stores and folds them all.
  static StatusOr<std::unique_ptr<ClickService>> Start(store::Store& store, const Options& options,
                                                       const Identity& identity, const Clock& clock,
                                                       Entropy& entropy);
  ~ClickService();

  // In a cluster: from now on, adopts the statistics that a snapshot brings.
  void WatchForSnapshots();
  // Until it has, and has counted its own log again, every question fails. Never waits.
  bool adopting() const { return adopting_; }

  // For one thread. It lives as long as the service.
  Recorder& NewRecorder();

  StatusOr<Statistics> Answer(const Question& question);
  // Each link's clicks over its whole life, in the order given.
  StatusOr<std::vector<uint64_t>> TotalsOf(std::span<const links::Link> links);
  // Most clicked first, and newest first among equals.
  StatusOr<Page<RankedLink, Score>> Rank(const std::optional<std::string>& tag,
                                         const PageRequestFrom<Score>& request);
  // Visits one page of the retained clicks, newest first, and returns the cursor of the next.
  StatusOr<std::optional<uint64_t>> List(const Subject& subject, Range range,
                                         const PageRequest& request,
                                         absl::FunctionRef<void(const SingleClick&)> visit);
  Counters counters() const;

  // Makes every click recorded so far durable, and has it show in answers.
  Status Flush();
  // Flushes, and does at once all that would be done in the background.
  Status Settle();
  // Makes Settle and the background work give up, now and later.
  void CancelUpkeep();

 private:
  ClickService(store::Store& store, Options options, const Clock& clock);

  // Holds the statistics in place, and fails while a snapshot's are taking their place.
  StatusOr<std::shared_lock<std::shared_mutex>> Hold();
  Status AdoptIfAwaited(const std::stop_token& stop);

  store::Store& store_;
  const Options options_;
  const Clock& clock_;
  std::unique_ptr<Collector> collector_;
  std::shared_mutex mutex_;
  std::atomic<bool> adopting_ = false;  // Turns readers away, lest they starve it.
  std::unique_ptr<Counting> counting_;
  std::jthread adopter_;
};

}  // namespace terse::clicks
