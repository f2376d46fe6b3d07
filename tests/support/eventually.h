#pragma once

#include <chrono>
#include <thread>

namespace terse::testing {

// Waits for what another thread or process is about to make true. False if it never does; the
// limit is only there to end a failing test.
template <typename Condition>
bool Eventually(Condition holds) {
  const auto limit = std::chrono::steady_clock::now() + std::chrono::seconds(60);
  while (!holds()) {
    if (std::chrono::steady_clock::now() > limit) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

}  // namespace terse::testing
