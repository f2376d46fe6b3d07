// Simulated time, and everything that is due in it.
#pragma once

#include <cstdint>
#include <vector>

#include <absl/functional/any_invocable.h>

#include "terse/base/clock.h"

namespace terse::simulation {

using Task = absl::AnyInvocable<void()>;

class Strand;

// Runs tasks by their time, and those of one time in the order in which they were added.
class Scheduler {
 public:
  Duration now() const { return now_; }
  void RunFor(Duration span);

 private:
  friend class Strand;

  struct Entry {
    Duration time;
    Duration due;  // Before `time` if its strand was paused.
    uint64_t number;
    Strand* strand;
    Task task;
  };

  static bool IsLater(const Entry& a, const Entry& b);
  void Add(Entry entry);
  void Cancel(const Strand& strand);

  Duration now_{};
  uint64_t added_ = 0;
  std::vector<Entry> heap_;
};

// Stands for a thread: tasks that are paused and stopped together.
class Strand {
 public:
  explicit Strand(Scheduler& scheduler) : scheduler_(scheduler) {}
  Strand(const Strand&) = delete;
  Strand& operator=(const Strand&) = delete;
  ~Strand() { Stop(); }

  void At(Duration time, Task task);
  void After(Duration delay, Task task) { At(scheduler_.now() + delay, std::move(task)); }

  void PauseUntil(Duration time) { resumes_ = std::max(resumes_, time); }
  bool paused() const { return resumes_ > scheduler_.now(); }
  // Destroys its tasks unrun, now and later.
  void Stop();

 private:
  friend class Scheduler;

  Scheduler& scheduler_;
  Duration resumes_{};
  bool stopped_ = false;
};

}  // namespace terse::simulation
