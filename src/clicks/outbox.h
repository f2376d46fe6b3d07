// Segments on their way into the log.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>

#include "clicks/segment.h"
#include "terse/store/store.h"

namespace terse::clicks {

// It writes them in order, with one write at a time, and keeps each until it is durable. A segment
// whose write failed is written again under the same id, so it counts once either way.
class Outbox {
 public:
  Outbox(store::Store& store, uint64_t stream, size_t max_bytes)
      : store_(store), max_bytes_(max_bytes), last_{.stream = stream} {}
  // Waits for the write in flight.
  ~Outbox();

  // False if there is no room, and the segment is lost.
  bool Add(store::Record segment, size_t clicks);
  // Starts a write unless one is in flight. Never waits.
  void Send();
  // Returns once everything is durable, or a write has failed.
  Status Flush();
  uint64_t waiting_clicks() const;

 private:
  struct Item {
    SegmentId id;
    store::Record record;
    size_t clicks;
  };

  void Sent(size_t items, const Status& outcome);

  store::Store& store_;
  const size_t max_bytes_;
  mutable std::mutex mutex_;
  std::condition_variable landed_;
  std::deque<Item> items_;
  size_t bytes_ = 0;
  SegmentId last_;
  SegmentId durable_;
  bool in_flight_ = false;
  Status outcome_;  // Of the last write.
};

}  // namespace terse::clicks
