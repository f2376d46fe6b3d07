#pragma once

#include <future>
#include <latch>
#include <vector>

namespace terse::testing {

// Calls `work` with 0 to `count` - 1, on threads that start together, and returns the results in
// that order. Catch's assertions are not thread-safe, so check the results afterwards.
template <typename Work>
auto InParallel(int count, Work work) {
  using Result = decltype(work(0));
  std::latch start(count);
  std::vector<std::future<Result>> running;
  running.reserve(count);
  for (int i = 0; i < count; ++i) {
    running.push_back(std::async(std::launch::async, [&, i] {
      start.arrive_and_wait();
      return work(i);
    }));
  }
  std::vector<Result> results;
  results.reserve(count);
  for (std::future<Result>& thread : running) results.push_back(thread.get());
  return results;
}

}  // namespace terse::testing
