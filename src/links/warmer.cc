#include "terse/links/warmer.h"

#include <array>
#include <fstream>
#include <utility>

#include "terse/base/files.h"
#include "terse/base/log.h"
#include "terse/base/threads.h"

namespace terse::links {

Warmer::Warmer(std::string path, HotMap& hot_map, Resolver& resolver)
    : path_(std::move(path)),
      hot_map_(hot_map),
      resolver_(resolver),
      thread_([this](const std::stop_token& stop) { Run(stop); }) {}

void Warmer::Run(const std::stop_token& stop) {
  BecomeBackgroundThread("warmer");
  Warm(stop);
  // A map that is only partly warm would make a worse file than the one there is.
  bool running = !stop.stop_requested();
  warming_ = false;
  while (running) {
    running = SleepUnlessStopped(stop, std::chrono::minutes(10));
    Save();
  }
}

void Warmer::Warm(const std::stop_token& stop) {
  std::ifstream file(path_);
  for (std::string name; std::getline(file, name);) {
    if (stop.stop_requested() || hot_map_.nearly_full() || !resolver_.Warm(name).ok()) return;
  }
}

void Warmer::Save() const {
  std::array<std::string, HotMap::kMaxUses + 1> by_rank;
  hot_map_.ForEachKey([&by_rank](std::string_view name, unsigned uses) {
    by_rank.at(HotMap::kMaxUses - uses).append(name) += '\n';
  });
  std::string names;
  for (std::string& part : by_rank) names += std::exchange(part, {});
  if (const Status saved = ReplaceFile(path_, names); !saved.ok()) LogWarning(MessageOf(saved));
}

}  // namespace terse::links
