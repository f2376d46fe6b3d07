// Statistics, drawn for a terminal of 80 columns.
#pragma once

#include <string_view>

#include <boost/json/value.hpp>

namespace terse::cli {

// `statistics` is the API's reply, for `interval`.
void DrawStatistics(const boost::json::object& statistics, std::string_view interval);

}  // namespace terse::cli
