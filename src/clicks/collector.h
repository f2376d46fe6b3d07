// Empties the recorders, and twice a second writes what they held to the log.
#pragma once

#include <atomic>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "clicks/outbox.h"
#include "clicks/segment_builder.h"
#include "terse/clicks/click_service.h"
#include "terse/clicks/recorder.h"

namespace terse::clicks {

// Safe to call from any thread. Its own thread never waits for a write, so a stalled disk fills
// only the outbox.
class Collector {
 public:
  // Fails if an operator's country database cannot be used.
  static StatusOr<std::unique_ptr<Collector>> Start(store::Store& store, const Options& options,
                                                    const Identity& identity, uint64_t stream);
  // Writes what is left, or logs that it is lost.
  ~Collector();

  // It lives as long as the collector.
  Recorder& NewRecorder();
  // Makes every click recorded so far durable.
  Status Flush();

  Counters counters() const {
    return {recorded_, outbox_.waiting_clicks(), dropped_, forwarding_ignored_};
  }

 private:
  Collector(store::Store& store, const Options& options, const Identity& identity, uint64_t stream);

  void Tick();
  Status OpenCountries();
  void LogDrops();
  void Drain();
  void Seal();

  const std::string geoip_;
  const std::string scratch_directory_;
  Outbox outbox_;
  std::atomic<uint64_t> recorded_ = 0;
  std::atomic<uint64_t> dropped_ = 0;
  std::atomic<uint64_t> forwarding_ignored_ = 0;

  std::mutex mutex_;
  std::list<Recorder> recorders_;
  SegmentBuilder builder_;
  Sketch scratch_;
  bool has_countries_ = false;
  uint64_t ticks_ = 0;
  uint64_t dropped_by_outbox_ = 0;
  uint64_t dropped_when_logged_ = 0;

  std::jthread thread_;
};

}  // namespace terse::clicks
