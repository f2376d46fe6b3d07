// All clicks as of one moment: a snapshot of the store, and those in memory that it lacks.
#pragma once

#include <string>
#include <vector>

#include "clicks/unfolded.h"
#include "terse/clicks/statistics.h"
#include "terse/store/reader.h"

namespace terse::clicks {

struct View {
  // `held` was taken before the snapshot that `snapshot` reads.
  View(store::Reader& snapshot, Unfolded held);

  // In order. For all links, just kAllLinks.
  std::vector<LinkId> LinksOf(const Subject& subject) const;
  // The deleted links that the sums over all links still include, in order.
  std::vector<LinkId> Unpurged() const;
  std::string NameOf(NameList list, NameId id) const;

  store::Reader& reader;
  Unfolded unfolded;
};

}  // namespace terse::clicks
