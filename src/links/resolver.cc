#include "terse/links/resolver.h"

#include "links/code_generator.h"
#include "links/name_index.h"
#include "terse/links/name.h"

namespace terse::links {

bool Resolver::Lookup::Find(std::string_view name, absl::FunctionRef<void(const Route&)> use) {
  Fold(name, folded_);
  const uint64_t hash = HotMap::HashOf(folded_);
  return reader_.Find(hash, name, [use](std::string_view route) { use(Route::Decode(route)); }) ||
         resolver_.Fetch(name, hash, Depth::kMemory, use).ok();
}

Status Resolver::Fetch(std::string_view name, uint64_t hash, Depth depth,
                       absl::FunctionRef<void(const Route&)> use) {
  const HotMap::Ticket ticket = hot_map_.TicketFor(hash);
  const auto find = [name](store::Reader& reader) { return FindByName(reader, name); };
  TERSE_ASSIGN(const auto link,
               depth == Depth::kMemory ? store_.ReadFromMemory(find) : store_.Read(find));
  Route route = link ? link->route() : Route();
  route.provisional = in_cluster_ && depth != Depth::kCluster && link && link->name() != name &&
                      LooksGenerated(name);
  if (link && !route.provisional) {
    std::string encoded;
    route.AppendTo(encoded);
    hot_map_.Offer(hash, ticket, name, encoded);
  }
  use(route);
  return OkStatus();
}

void Resolver::Load(std::string_view name, Loaded loaded, bool caught_up) {
  const uint64_t hash = HotMap::HashOf(Folded(name));
  Flight flight(name, hot_map_.TicketFor(hash), caught_up);
  {
    const std::scoped_lock lock(mutex_);
    std::vector<Loaded>& waiting = flights_[flight];
    waiting.push_back(std::move(loaded));
    if (waiting.size() > 1) return;
  }
  readers_.Submit([this, flight = std::move(flight), hash,
                   depth = caught_up ? Depth::kCluster : Depth::kDisk](Status status) {
    const auto land = [&](const Route& route) { Land(flight, route); };
    if (status.ok()) status = Fetch(std::get<std::string>(flight), hash, depth, land);
    if (!status.ok()) Land(flight, status);
  });
}

void Resolver::Land(const Flight& flight, const StatusOr<Route>& route) {
  std::unique_lock lock(mutex_);
  auto landed = flights_.extract(flight);
  lock.unlock();
  for (Loaded& loaded : landed.mapped()) loaded(route);
}

Status Resolver::Warm(std::string_view name) {
  return Fetch(name, HotMap::HashOf(Folded(name)), Depth::kDisk, [](const Route&) {});
}

}  // namespace terse::links
