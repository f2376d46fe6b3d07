// From a question to its statistics.
#pragma once

#include "clicks/view.h"
#include "terse/base/status.h"
#include "terse/clicks/statistics.h"

namespace terse::clicks {

StatusOr<Statistics> Report(const View& view, const Question& question, Time now);

}  // namespace terse::clicks
