// From a name to its route, by the cheapest way that is right: the hot map, then whatever the
// store has in memory, then the disk.
#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/functional/any_invocable.h>
#include <absl/functional/function_ref.h>

#include "terse/base/status.h"
#include "terse/base/threads.h"
#include "terse/links/hot_map.h"
#include "terse/links/route.h"
#include "terse/store/store.h"

namespace terse::links {

// Unknown names are never cached: the store's Bloom filters dismiss them without the disk, so a
// scanner costs little and displaces nothing.
class Resolver {
 public:
  class Lookup;

  // The route is valid only during the call.
  using Loaded = absl::AnyInvocable<void(const StatusOr<Route>&)>;

  // `readers` must be stopped before the resolver is destroyed.
  Resolver(store::Store& store, HotMap& hot_map, WorkerPool& readers, bool in_cluster = false)
      : store_(store), hot_map_(hot_map), readers_(readers), in_cluster_(in_cluster) {}

  // Reads `name` on a worker. Concurrent calls for one name share a read, unless the link changed
  // between them. Once the node has `caught_up` with the other regions, no route is provisional.
  void Load(std::string_view name, Loaded loaded, bool caught_up = false);
  // Reads `name` into the hot map, on the calling thread.
  Status Warm(std::string_view name);

 private:
  using Flight = std::tuple<std::string, HotMap::Ticket, bool>;
  enum class Depth : uint8_t { kMemory, kDisk, kCluster };

  Status Fetch(std::string_view name, uint64_t hash, Depth depth,
               absl::FunctionRef<void(const Route&)> use);
  void Land(const Flight& flight, const StatusOr<Route>& route);

  store::Store& store_;
  HotMap& hot_map_;
  WorkerPool& readers_;
  const bool in_cluster_;
  std::mutex mutex_;
  absl::flat_hash_map<Flight, std::vector<Loaded>> flights_;
};

// One event loop's way to resolve names.
class Resolver::Lookup {
 public:
  explicit Lookup(Resolver& resolver) : resolver_(resolver), reader_(resolver.hot_map_) {}

  // Calls `use` with the route and returns true, unless that would take the disk: then call Load.
  bool Find(std::string_view name, absl::FunctionRef<void(const Route&)> use);

 private:
  Resolver& resolver_;
  HotMap::Reader reader_;
  std::string folded_;
};

}  // namespace terse::links
