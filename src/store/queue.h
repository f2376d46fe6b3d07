// What decides when writes are committed and synced.
#pragma once

#include <cstddef>
#include <memory>
#include <stop_token>

#include "terse/store/log_entry.h"
#include "terse/store/write.h"

namespace terse::store {

class Queue {
 public:
  virtual ~Queue() = default;

  // Never waits. Writes are planned in the order of their submission.
  virtual void Submit(std::unique_ptr<QueuedWrite> write) = 0;
  // Refuses new writes, and finishes the accepted ones.
  virtual void Close() = 0;
  // Returns once an entry after `index` is durable, or `stop` is requested.
  virtual void AwaitDurableAfter(LogIndex index, const std::stop_token& stop) = 0;
  virtual size_t queued_bytes() const = 0;
};

}  // namespace terse::store
