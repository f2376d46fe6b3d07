// Terse's store and click analytics inside this process, on a clock that follows the clicks.
#pragma once

#include <atomic>
#include <memory>
#include <utility>

#include "host/files.h"
#include "load/clicks.h"
#include "terse/clicks/click_service.h"
#include "terse/store/data_directory.h"

namespace terse::bench {

inline constexpr const char* kRegion = "local";

// The destructor closes the store, as a stopping server does.
class EmbeddedClicks {
 public:
  // With the server's defaults, except that the change log keeps nothing that it may drop.
  static StatusOr<std::unique_ptr<EmbeddedClicks>> Open(const Path& data, Time now);

  EmbeddedClicks(store::DataDirectory directory, Time now);
  ~EmbeddedClicks();

  store::Store& store() { return *store_; }
  clicks::ClickService& service() { return *service_; }

  // Records the clicks that `maker` has before `end`, moves the clock there, and flushes.
  Status RecordUntil(Time end, ClickMaker& maker);
  // Moves the clock past the next midnight and settles, which summarises the day.
  Status FinishDay();

 private:
  struct SetClock final : Clock {
    Time Now() const override { return now; }
    Duration Elapsed() const override { return SystemClock().Elapsed(); }

    std::atomic<Time> now;
  };

  store::DataDirectory directory_;
  SetClock clock_;
  SystemEntropy entropy_;
  std::unique_ptr<store::Store> store_;
  std::unique_ptr<clicks::ClickService> service_;
  clicks::Recorder* recorder_ = nullptr;
};

}  // namespace terse::bench
