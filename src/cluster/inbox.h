// How other threads hand tasks to the network's thread.
#pragma once

#include <functional>
#include <mutex>
#include <utility>
#include <vector>

#include "terse/cluster/network.h"

namespace terse::cluster {

// Safe to call from any thread. Tasks run and are destroyed outside the lock, so either may post.
class Inbox {
 public:
  // `wake` must bring about a later call of RunAll. It is not called after Close.
  explicit Inbox(std::function<void()> wake) : wake_(std::move(wake)) {}

  void Post(Network::Task task) {
    const std::scoped_lock lock(mutex_);
    if (closed_) return;
    tasks_.push_back(std::move(task));
    if (tasks_.size() == 1) wake_();
  }

  void RunAll() {
    for (Network::Task& task : Take()) std::exchange(task, nullptr)();
  }

  // Destroys the tasks that wait, and from now on any that is posted.
  void Close() {
    {
      const std::scoped_lock lock(mutex_);
      closed_ = true;
    }
    Take();
  }

 private:
  std::vector<Network::Task> Take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(tasks_, {});
  }

  const std::function<void()> wake_;
  std::mutex mutex_;
  std::vector<Network::Task> tasks_;
  bool closed_ = false;
};

}  // namespace terse::cluster
