// Following the change log: the one way in which slow work keeps up with writes without delaying
// them.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <thread>

#include "terse/base/clock.h"
#include "terse/base/status.h"
#include "terse/store/log_entry.h"
#include "terse/store/store.h"

namespace terse::store {

// Hands every durable entry to `consume`, in order and at least once, on a thread of its own. Its
// cursor is stored under its name, and the log is not trimmed past it. A new name starts at the
// oldest entry that the log still has.
class Follower {
 public:
  // After an error, it is called again with entries from the same place.
  using Consumer = std::function<Status(std::span<const LogEntry> entries)>;

  // The wait after a failure doubles from `first` to `longest`.
  struct BackOff {
    Duration first = std::chrono::milliseconds(100);
    Duration longest = std::chrono::seconds(30);
  };

  // Must be destroyed before `store` is closed.
  Follower(Store& store, std::string name, Consumer consume, BackOff back_off);

  // Removes the cursor of a follower that is not running, and so frees the log behind it.
  static Status Forget(Store& store, std::string_view name);

 private:
  void Run(const std::stop_token& stop);
  Status Step(const std::stop_token& stop);

  Store& store_;
  const std::string name_;
  const Consumer consume_;
  const BackOff back_off_;
  std::optional<LogIndex> cursor_;
  std::jthread thread_;
};

}  // namespace terse::store
