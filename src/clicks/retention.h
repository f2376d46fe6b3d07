// Letting go of old single clicks and old detail.
#pragma once

#include <span>

#include "clicks/manifest.h"
#include "terse/clicks/options.h"

namespace terse::clicks {

// Takes what is past its bounds out of the manifest, and marks it as garbage. `days` is the whole
// manifest, lately read.
Status ApplyRetention(store::Store& store, std::span<const DayManifest> days,
                      const Options& options, Time now);

}  // namespace terse::clicks
