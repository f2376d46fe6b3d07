// Figures about a running store.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "terse/store/log_entry.h"

namespace terse::store {

struct Usage {
  uint64_t disk_bytes = 0;
  uint64_t cache_bytes = 0;
  uint64_t write_buffer_bytes = 0;
  bool compacting = false;
};

struct Cursor {
  std::string follower;
  LogIndex index = 0;  // The last entry that the follower has dealt with.
};

struct LogState {
  LogIndex trimmed = 0;  // Entries up to here are gone.
  LogIndex durable = 0;
  std::vector<Cursor> cursors;
};

}  // namespace terse::store
