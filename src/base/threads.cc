#include "terse/base/threads.h"

#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

namespace terse {

size_t UsableCores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return std::max(1U, std::thread::hardware_concurrency());
}

void NameThread(const char* name) { pthread_setname_np(pthread_self(), name); }

void BecomeBackgroundThread(const char* name) {
  NameThread(name);
  const sched_param no_priority{};
  pthread_setschedparam(pthread_self(), SCHED_BATCH, &no_priority);
}

// The scheduler lets a thread with a shorter time slice interrupt one with a longer.
void BecomeUnhurriedThread(const char* name) {
  BecomeBackgroundThread(name);
  struct {  // The kernel's sched_attr, which the C library does not declare.
    uint32_t size = 48;
    uint32_t policy = SCHED_BATCH;
    uint64_t flags = 0;
    int32_t nice = getpriority(PRIO_PROCESS, 0);
    uint32_t priority = 0;
    uint64_t slice_nanoseconds = 4'000'000;
    uint64_t deadline = 0;
    uint64_t period = 0;
  } attributes;
  syscall(SYS_sched_setattr, 0, &attributes, 0);
}

bool SleepUnlessStopped(const std::stop_token& stop, Duration duration) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
  return !stop.stop_requested();
}

WorkerPool::WorkerPool(const char* name, size_t threads, size_t max_queued)
    : max_queued_(max_queued) {
  for (size_t i = 0; i < threads; ++i) {
    threads_.emplace_back([this, name] {
      BecomeBackgroundThread(name);
      Work();
    });
  }
}

void WorkerPool::Submit(Task task) {
  std::unique_lock lock(mutex_);
  if (stopping_ || queue_.size() >= max_queued_) {
    const char* why = stopping_ ? "the server is stopping" : "the server has too much queued work";
    lock.unlock();
    task(Unavailable(why));
    return;
  }
  queue_.push_back(std::move(task));
  lock.unlock();
  wake_.notify_one();
}

void WorkerPool::Stop() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_all();
  threads_.clear();
}

void WorkerPool::Work() {
  for (;;) {
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [this] { return stopping_ || !queue_.empty(); });
    if (queue_.empty()) return;
    Task task = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    task(OkStatus());
  }
}

std::jthread RunPeriodically(const char* name, Duration period, std::function<void()> step) {
  return std::jthread([name, period, step = std::move(step)](const std::stop_token& stop) {
    BecomeUnhurriedThread(name);
    while (SleepUnlessStopped(stop, period)) step();
  });
}

}  // namespace terse
