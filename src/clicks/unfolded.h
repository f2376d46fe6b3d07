// The clicks that are in the log but not yet in runs.
#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "clicks/click.h"
#include "clicks/dictionary.h"
#include "terse/store/log_entry.h"

namespace terse::clicks {

// A segment's clicks, with this node's NameIds.
struct Batch {
  // Calls `visit` with the place in `links`, which are in order, and the clicks of each that has
  // any. kAllLinks has them all.
  template <typename Visit>
  void ForEachOf(std::span<const LinkId> links, Visit visit) const;

  Quarter quarter;
  std::vector<Click> clicks;  // In order of link, then of time.
};

// Cheap to copy, and what it points to never changes.
struct Unfolded {
  // The stored watermark that it follows. If the store's is later, these are in runs by now.
  store::LogIndex folded = 0;
  std::vector<std::shared_ptr<const Batch>> batches;  // They hold no deleted link.
  std::vector<std::shared_ptr<const std::vector<NewName>>> names;
  std::vector<LinkId> deleted;  // Since the watermark, in no order.
};

template <typename Visit>
void Batch::ForEachOf(std::span<const LinkId> links, Visit visit) const {
  if (!links.empty() && links.front() == kAllLinks) {
    visit(0, clicks);
    return;
  }
  std::span<const Click> rest = clicks;
  for (auto link = links.begin(); link != links.end() && !rest.empty();) {
    if (rest.front().link < *link) {
      rest = {std::ranges::lower_bound(rest, *link, {}, &Click::link), rest.end()};
    } else if (*link < rest.front().link) {
      link = std::lower_bound(link, links.end(), rest.front().link);
    } else {
      visit(link++ - links.begin(), TakeLink(rest));
    }
  }
}

}  // namespace terse::clicks
