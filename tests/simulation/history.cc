#include "simulation/history.h"

#include <algorithm>
#include <array>
#include <vector>

#include "links/stored_link.h"
#include "terse/store/change_log.h"

namespace terse::simulation {

bool Write::IsIn(store::Reader& reader) const {
  const auto record = reader.GetRecord(store::Kind::kLink, links::KeyOf(link.id));
  if (!record) return false;
  if (record->deleted() || kind == Kind::kDelete) return record->deleted();
  return kind == Kind::kCreate || record->LatestStamp() >= link.version;
}

std::string Write::Describe() const {
  constexpr std::array kKinds = {"create", "edit", "delete"};
  return StrFormat("the %s of %s (id %x, generation %d, title %s)",
                   kKinds.at(static_cast<size_t>(kind)), link.name, link.id, link.generation,
                   link.content.title);
}

bool History::MayLapse(Promise& promise, const Machine& lost) const {
  using enum Promise::Copies;
  if (promise.maker == lost.place && promise.copies == kOne) promise.copies = kOneAndLost;
  return !promise.lapsed && (promise.copies == kOneAndLost || world_.scenario.reckless);
}

bool History::MayHaveHiddenInEdge(links::LinkId link) const {
  const auto replicated = [link](const Write& write) {
    return write.link.id == link && write.promise.copies == Promise::Copies::kTwo;
  };
  return world_.scenario.has_edge() && lost_.contains(store::IssuerOf(link)) &&
         std::ranges::none_of(writes, replicated);
}

void History::NoteLoss(const Machine& machine) {
  lost_.insert(machine.place);
  std::vector<Disk::View> disks;
  store::Frontier kept;
  for (const Machine& other : fleet_) {
    if (!other.is_region() || other.condemned) continue;
    kept.Add(store::ReadFrontier(disks.emplace_back(other.disk.Durable())));
  }
  for (Write& write : writes) {
    if (!MayLapse(write.promise, machine)) continue;
    if (std::ranges::any_of(disks, [&](Disk::View& disk) { return write.IsIn(disk); })) continue;
    write.promise.lapsed = true;
    world_.Count(Event::kLostWrite);
    world_.Trace("%s may be lost", write.Describe());
  }
  for (ClickSegment& segment : segments) {
    if (segment.durable_at && MayLapse(segment.promise, machine)) {
      segment.promise.lapsed = !kept.Has(*segment.durable_at);
    }
  }
}

}  // namespace terse::simulation
