// Listing single clicks, newest first.
#pragma once

#include <cstdint>
#include <optional>

#include <absl/functional/function_ref.h>

#include "clicks/view.h"
#include "terse/base/page.h"
#include "terse/clicks/statistics.h"

namespace terse::clicks {

// Visits one page, and returns the cursor of the next. The clicks of a deleted link are left out,
// which can make a page short.
std::optional<uint64_t> ListClicks(const View& view, const Subject& subject, Range range,
                                   const PageRequest& request,
                                   absl::FunctionRef<void(const SingleClick&)> visit);

}  // namespace terse::clicks
