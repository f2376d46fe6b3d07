#include "cluster/inflow.h"

#include <utility>

namespace terse::cluster {
namespace {

// A backlog reaches the store in portions, so that this node's own writes never wait long.
constexpr size_t kPortionBytes = 2 * kMiB;

}  // namespace

void Inflow::Write(size_t bytes, Local::Plan plan, Network::Task then) {
  queued_bytes_ += bytes;
  steps_.push_back({bytes, std::move(plan), std::move(then)});
  Submit();
}

void Inflow::Then(Network::Task then) {
  if (steps_.empty()) {
    then();
    return;
  }
  steps_.push_back({.plan = nullptr, .then = std::move(then), .done = true});
  Submit();
}

void Inflow::Submit() {
  for (; !failed_ && submitted_ < steps_.size(); ++submitted_) {
    Step& step = steps_[submitted_];
    if (step.done) continue;
    if (submitted_bytes_ >= kPortionBytes) return;
    submitted_bytes_ += step.bytes;
    // Its memory is bounded here, and a full queue should refuse users before it breaks the stream.
    local_.Write(/*bytes=*/0, std::move(step.plan),
                 [weak = weak_from_this(), number = first_ + submitted_](const Status& stored) {
                   if (const auto self = weak.lock()) self->Finish(number, stored);
                 });
  }
}

void Inflow::Finish(uint64_t number, const Status& stored) {
  if (failed_) return;
  if (!stored.ok()) {
    failed_ = true;
    fail_(stored);
    return;
  }
  steps_[number - first_].done = true;
  while (!steps_.empty() && steps_.front().done) {
    Step step = std::move(steps_.front());
    steps_.pop_front();
    ++first_;
    --submitted_;
    submitted_bytes_ -= step.bytes;
    queued_bytes_ -= step.bytes;
    step.then();
  }
  Submit();
}

}  // namespace terse::cluster
