// Threads for work that may block.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <stop_token>
#include <thread>
#include <vector>

#include <absl/functional/any_invocable.h>

#include "terse/base/clock.h"
#include "terse/base/status.h"

namespace terse {

// The number of cores that this process may run on.
size_t UsableCores();

// Names the calling thread as `top` and profilers show it; at most 15 characters.
void NameThread(const char* name);

// Names the calling thread, and stops it from interrupting a busy event loop whenever it is woken.
// Where they share a core, work then reaches it in batches.
void BecomeBackgroundThread(const char* name);

// The same, for a thread that no quick reply waits for. An event loop that wakes on its core takes
// the core at once, on Linux 6.12 and later.
void BecomeUnhurriedThread(const char* name);

// Sleeps, but returns false as soon as `stop` is requested.
bool SleepUnlessStopped(const std::stop_token& stop, Duration duration);

// A fixed set of threads behind a bounded queue.
class WorkerPool {
 public:
  // Called exactly once: on a worker with OK, or in Submit with the reason for refusing it.
  using Task = absl::AnyInvocable<void(const Status& admitted)>;

  WorkerPool(const char* name, size_t threads, size_t max_queued);
  ~WorkerPool() { Stop(); }

  void Submit(Task task);
  // Refuses new tasks and finishes the queued ones.
  void Stop();

 private:
  void Work();

  const size_t max_queued_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<Task> queue_;
  bool stopping_ = false;
  std::vector<std::jthread> threads_;
};

// Calls `step` on a thread of its own, about every `period`, until destroyed.
std::jthread RunPeriodically(const char* name, Duration period, std::function<void()> step);

}  // namespace terse
