// What clients were told, and which of those promises have lapsed since, as their terms allow.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <set>
#include <string>

#include "simulation/fleet.h"
#include "terse/links/link.h"
#include "terse/store/frontier.h"

namespace terse::simulation {

struct Promise {
  Place maker = 0;
  // Only its maker's disk is known to have it; or had, since that disk is gone.
  enum class Copies : uint8_t { kOne, kOneAndLost, kTwo } copies = Copies::kOne;
  bool lapsed = false;
};

// A write that its node has reported durable.
struct Write {
  enum class Kind : uint8_t { kCreate, kEdit, kDelete };

  // Whether the store has it, or something that takes its place.
  bool IsIn(store::Reader& reader) const;
  std::string Describe() const;

  Kind kind{};
  links::Link link;  // As it was answered; for a delete, as it was before.
  Promise promise;
};

// A click on a link that no other segment has, so that the link's total says how often the segment
// was counted. The link is its number, from 1.
struct ClickSegment {
  links::LinkId also_clicked = 0;  // A real link, or 0.
  std::optional<store::Position> durable_at;
  Promise promise;
};

class History {
 public:
  History(World& world, Fleet& fleet) : world_(world), fleet_(fleet) {}

  // After a disk was replaced, or its node removed for good. A promise lapses only if its maker has
  // lost its disk and no other region's has it; or, for a reckless operator, whenever none has.
  void NoteLoss(const Machine& machine);

  // Whether only an edge may have had the link for a while, since its region lost its disk. No
  // region waits for an edge that is away, so its name may have been granted again meanwhile.
  bool MayHaveHiddenInEdge(links::LinkId link) const;

  std::deque<Write> writes;
  std::deque<ClickSegment> segments;
  std::set<links::LinkId> asked_to_delete;

 private:
  bool MayLapse(Promise& promise, const Machine& lost) const;

  World& world_;
  Fleet& fleet_;
  std::set<Place> lost_;
};

}  // namespace terse::simulation
