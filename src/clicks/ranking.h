// Listing links by their clicks.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "clicks/aggregator.h"
#include "terse/base/page.h"
#include "terse/clicks/statistics.h"

namespace terse::clicks {

// `unfolded` is Aggregator::AllCounts, taken before the snapshot that `reader` reads. The first
// pages come from the board, whatever the number of links; later ones read every total.
Page<RankedLink, Score> Rank(store::Reader& reader, Aggregator::Counted unfolded,
                             const std::optional<std::string>& tag,
                             const PageRequestFrom<Score>& request);

}  // namespace terse::clicks
