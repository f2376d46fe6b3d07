// A write on its way through the queue.
#pragma once

#include <cstddef>
#include <cstdint>

#include "terse/base/status.h"
#include "terse/store/transaction.h"

namespace terse::store {

// When a write is answered.
enum class Ack : uint8_t {
  kMemory,   // As soon as it is readable.
  kDisk,     // Once it, and everything that it read, is durable.
  kReplica,  // To the store, the same. The caller then waits for a second region.
};

class QueuedWrite {
 public:
  // `bytes` is roughly the memory that the write holds.
  QueuedWrite(Ack ack, size_t bytes) : ack_(ack), bytes_(bytes) {}
  virtual ~QueuedWrite() = default;

  // Called at most once, on the committing thread.
  virtual void Plan(Transaction& transaction) = 0;
  // Called exactly once, on any thread. After an error the outcome is unknown.
  virtual void Finish(const Status& stored) = 0;

  Ack ack() const { return ack_; }
  size_t bytes() const { return bytes_; }

 private:
  Ack ack_;
  size_t bytes_;
};

}  // namespace terse::store
