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

// A follower's cursor: the last entry that it has dealt with.
std::optional<LogIndex> ReadCursor(Reader& reader, std::string_view follower);
void SaveCursor(Transaction& transaction, std::string_view follower, LogIndex index);
// Reads it, after placing it before the log's oldest entry if there is none.
StatusOr<LogIndex> PlaceCursor(Store& store, std::string_view follower);

// Hands every durable entry to `consume`, in order and at least once, on a thread of its own. Its
// cursor is stored under its name, and the log is not trimmed past it. A new name starts at the
// oldest entry that the log still has.
class Follower {
 public:
  // After an error, it is called again with entries from the same place.
  using Consumer = std::function<Status(std::span<const LogEntry> entries)>;

  struct Options {
    // The wait after a failure doubles from the first to the longest.
    Duration first_retry = std::chrono::milliseconds(100);
    Duration longest_retry = std::chrono::seconds(30);
    // Entries with none of the wanted changes are still delivered, empty.
    ChangeFilter wanted = nullptr;
    // If false, the consumer calls SaveCursor, in the transaction that stores what it has derived.
    bool saves_cursor = true;
    // Once it has caught up, it lets entries gather for this long.
    Duration gather = {};
  };

  // Must be destroyed before `store` is closed.
  Follower(Store& store, std::string name, Consumer consume, Options options);

  // Removes the cursor of a follower that is not running, and so frees the log behind it.
  static Status Forget(Store& store, std::string_view name);

 private:
  void Run(const std::stop_token& stop);
  Status Step(const std::stop_token& stop);

  Store& store_;
  const std::string name_;
  const Consumer consume_;
  const Options options_;
  std::optional<LogIndex> cursor_;
  std::jthread thread_;
};

}  // namespace terse::store
