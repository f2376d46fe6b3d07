// A cluster of Terse servers that are far from each other.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "host/delay_proxy.h"
#include "servers/terse_server.h"

namespace terse::bench {

inline constexpr size_t kRegions = 3;

// Each region is reached by the others through a DelayProxy, and by its clients directly.
class Regions {
 public:
  // One stopped and empty region for each site, named after it. Its index is its slot.
  static StatusOr<Regions> Create(std::vector<Site> sites, const Path& program);

  TerseServer& operator[](size_t slot) const { return *servers_[slot]; }

  // Starts them all, and waits until they have settled. Only the first may have data.
  Status Start() const;
  // Returns once every region is idle, votes, and has all that the others have.
  Status AwaitSettled() const;
  // Fails unless all regions hold the same records.
  Status Verify() const;

 private:
  std::vector<std::unique_ptr<DelayProxy>> proxies_;
  std::vector<std::unique_ptr<TerseServer>> servers_;
};

}  // namespace terse::bench
