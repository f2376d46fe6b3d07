// Refills the hot map after a restart with the names that were hot before it.
#pragma once

#include <atomic>
#include <stop_token>
#include <string>
#include <thread>

#include "terse/links/hot_map.h"
#include "terse/links/resolver.h"

namespace terse::links {

// The file holds only names, one to a line and the most used first. It is a hint: routes come from
// the store, so a stale, damaged or missing file does no harm.
class Warmer {
 public:
  // Warms from `path` in the background, then saves to it every few minutes and when destroyed.
  Warmer(std::string path, HotMap& hot_map, Resolver& resolver);

  bool warming() const { return warming_; }

 private:
  void Run(const std::stop_token& stop);
  void Warm(const std::stop_token& stop);
  void Save() const;

  const std::string path_;
  HotMap& hot_map_;
  Resolver& resolver_;
  std::atomic<bool> warming_ = true;
  std::jthread thread_;
};

}  // namespace terse::links
