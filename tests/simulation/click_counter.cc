#include "simulation/click_counter.h"

#include <utility>

#include "clicks/totals.h"
#include "terse/clicks/derived.h"
#include "terse/store/change_log.h"
#include "terse/store/derived.h"

namespace terse::simulation {
namespace {

// Of the snapshots that a store has begun to take.
uint64_t CountCopies(store::Reader& reader) { return reader.GetCounter("copies"); }

}  // namespace

ClickCounter::ClickCounter(World& world, store::Store& store, SteppedQueue& queue,
                           const Clock& clock)
    : world_(world),
      store_(store),
      queue_(queue),
      clock_(clock),
      copies_(store.Read(CountCopies).value()) {
  queue_.Blocking([this] { return Restart(); }).IgnoreError();
}

Status ClickCounter::Restart() {
  aggregator_.reset();
  TERSE_ASSIGN(const bool adopts, store_.Read(store::AwaitsAdoption));
  TERSE_TRY(store::Adopt(store_, clicks::DerivedState()));
  if (adopts) {
    TERSE_ASSIGN(const uint64_t begun, store_.Read(CountCopies));
    world_.Count(Event::kSnapshot);
    world_.Count(Event::kInterruptedSnapshot, begun - std::exchange(copies_, begun) > 1 ? 1 : 0);
  }
  TERSE_ASSIGN(aggregator_, clicks::Aggregator::Start(store_, {}, clock_));
  read_ = aggregator_->unfolded().folded;
  return OkStatus();
}

Status ClickCounter::Count() {
  return queue_.Blocking([this]() -> Status {
    TERSE_ASSIGN(const bool adopts, store_.Read(store::AwaitsAdoption));
    if (store_.health().ok() && (adopts || !aggregator_)) TERSE_TRY(Restart());
    if (!aggregator_) return store_.health();
    if (read_ >= store_.durable_index()) return OkStatus();
    TERSE_ASSIGN(const auto entries, store_.Read([this](store::Reader& reader) {
      return store::ReadEntries(reader, read_, store_.durable_index(), SIZE_MAX,
                                clicks::DerivedState().wanted);
    }));
    TERSE_TRY(aggregator_->Consume(entries));
    read_ = entries.back().index;
    return OkStatus();
  });
}

Status ClickCounter::Fold() {
  return queue_.Blocking([this] { return aggregator_ ? aggregator_->FoldNow() : OkStatus(); });
}

StatusOr<ClickTotals> ClickCounter::Totals() {
  TERSE_TRY(Count());
  TERSE_TRY(Fold());  // Until then, a deleted link keeps its stored total.
  return store_.Read([](store::Reader& reader) {
    ClickTotals totals;
    clicks::ForEachTotal(reader, 0, {}, [&totals](const clicks::Score& score) {
      totals[score.link] += score.clicks;
    });
    return totals;
  });
}

}  // namespace terse::simulation
