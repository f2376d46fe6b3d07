// How a store is set up.
#pragma once

#include <cstdint>
#include <string>

#include "terse/base/clock.h"
#include "terse/base/units.h"

namespace rocksdb {
class Env;
}

namespace terse::store {

struct Options {
  std::string path;
  uint64_t cache_bytes = 256 * kMiB;
  uint64_t write_buffer_bytes = 128 * kMiB;
  // Writes that are accepted but not yet durable. Past this, new ones are refused.
  uint64_t queue_bytes = 64 * kMiB;
  Duration log_retention = std::chrono::hours(24);
  // Set where Store::HoldLog will be called: until then, the whole log is held.
  bool log_held = false;
  // The most that HoldLog keeps beyond the retention. A follower keeps more, but stops writes.
  uint64_t held_log_bytes = 16 * kGiB;
  uint64_t node = 0;  // For the positions of its entries.
  uint8_t slot = 0;
  // The file system; null for the real one. It must outlive the store.
  rocksdb::Env* env = nullptr;
};

}  // namespace terse::store
