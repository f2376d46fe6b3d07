#include "clicks/outbox.h"

#include <utility>
#include <vector>

namespace terse::clicks {
namespace {

constexpr size_t kBytesPerWrite = 4 * kMiB;

}  // namespace

Outbox::~Outbox() {
  std::unique_lock lock(mutex_);
  landed_.wait(lock, [this] { return !in_flight_; });
}

bool Outbox::Add(store::Record segment, size_t clicks) {
  const std::scoped_lock lock(mutex_);
  if (!items_.empty() && bytes_ + segment.bytes().size() > max_bytes_) return false;
  bytes_ += segment.bytes().size();
  ++last_.sequence;
  items_.push_back({last_, std::move(segment), clicks});
  return true;
}

void Outbox::Send() {
  std::vector<const Item*> batch;  // A deque's elements stay where they are.
  {
    const std::scoped_lock lock(mutex_);
    if (in_flight_ || items_.empty()) return;
    in_flight_ = true;
    for (size_t bytes = 0; batch.size() < items_.size() && bytes < kBytesPerWrite;) {
      bytes += batch.emplace_back(&items_[batch.size()])->record.bytes().size();
    }
  }
  auto done = [this, count = batch.size()](const Status& outcome) { Sent(count, outcome); };
  auto plan = [batch = std::move(batch)](store::Transaction& transaction) {
    for (const Item* item : batch) {
      transaction.Publish(store::Kind::kClickSegment, item->id.Encode(), item->record);
    }
    return OkStatus();
  };
  // Its memory is bounded here, and a queue full of links should not crowd it out.
  store_.Write(store::Ack::kDisk, /*bytes=*/0, std::move(plan), done);
}

void Outbox::Sent(size_t items, const Status& outcome) {
  const std::scoped_lock lock(mutex_);
  for (; outcome.ok() && items > 0; --items) {
    durable_ = items_.front().id;
    bytes_ -= items_.front().record.bytes().size();
    items_.pop_front();
  }
  outcome_ = outcome;
  in_flight_ = false;
  landed_.notify_all();
}

Status Outbox::Flush() {
  std::unique_lock lock(mutex_);
  for (const uint64_t goal = last_.sequence; durable_.sequence < goal;) {
    lock.unlock();
    Send();
    lock.lock();
    landed_.wait(lock, [this] { return !in_flight_; });
    TERSE_TRY(outcome_);
  }
  return OkStatus();
}

uint64_t Outbox::waiting_clicks() const {
  const std::scoped_lock lock(mutex_);
  uint64_t clicks = 0;
  for (const Item& item : items_) clicks += item.clicks;
  return clicks;
}

}  // namespace terse::clicks
