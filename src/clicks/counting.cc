#include "clicks/counting.h"

#include <utility>

#include "terse/clicks/derived.h"

namespace terse::clicks {
namespace {

// Under a stream of creates, waking for each of their batches would cost more than the clicks do.
constexpr Duration kGather = std::chrono::milliseconds(50);

}  // namespace

StatusOr<std::unique_ptr<Counting>> Counting::Start(store::Store& store, const Options& options,
                                                    const Clock& clock) {
  TERSE_ASSIGN(auto aggregator, Aggregator::Start(store, options, clock));
  return std::unique_ptr<Counting>(new Counting(store, std::move(aggregator), options, clock));
}

Counting::Counting(store::Store& store, std::unique_ptr<Aggregator> aggregator,
                   const Options& options, const Clock& clock)
    : aggregator_(std::move(aggregator)),
      follower_(store, DerivedState().follower,
                [this](std::span<const store::LogEntry> entries) {
                  return aggregator_->Consume(entries);
                },
                {.wanted = DerivedState().wanted, .saves_cursor = false, .gather = kGather}),
      upkeep_(store, *aggregator_, options, clock) {}

}  // namespace terse::clicks
