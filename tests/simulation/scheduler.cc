#include "simulation/scheduler.h"

#include <algorithm>
#include <iterator>
#include <tuple>
#include <utility>

namespace terse::simulation {

bool Scheduler::IsLater(const Entry& a, const Entry& b) {
  return std::tie(a.time, a.due, a.number) > std::tie(b.time, b.due, b.number);
}

void Scheduler::RunFor(Duration span) {
  const Duration end = now_ + span;
  while (!heap_.empty() && heap_.front().time <= end) {
    std::ranges::pop_heap(heap_, IsLater);
    Entry entry = std::move(heap_.back());
    heap_.pop_back();
    now_ = entry.time;
    if (entry.strand->paused()) {
      entry.time = entry.strand->resumes_;
      Add(std::move(entry));
    } else {
      entry.task();
    }
  }
  now_ = end;
}

void Scheduler::Add(Entry entry) {
  heap_.push_back(std::move(entry));
  std::ranges::push_heap(heap_, IsLater);
}

void Scheduler::Cancel(const Strand& strand) {
  const auto tail =
      std::ranges::partition(heap_, [&](const Entry& entry) { return entry.strand != &strand; });
  // Destroyed last, since a task's destructor may add another.
  const std::vector<Entry> cancelled(std::move_iterator(tail.begin()),
                                     std::move_iterator(tail.end()));
  heap_.erase(tail.begin(), tail.end());
  std::ranges::make_heap(heap_, IsLater);
}

void Strand::At(Duration time, Task task) {
  if (stopped_) return;
  time = std::max(time, scheduler_.now());
  scheduler_.Add({time, time, ++scheduler_.added_, this, std::move(task)});
}

void Strand::Stop() {
  if (!std::exchange(stopped_, true)) scheduler_.Cancel(*this);
}

}  // namespace terse::simulation
