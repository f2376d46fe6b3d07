// Merging a finished day's runs into one, so that a question about a year reads 365 rows.
#pragma once

#include <stop_token>

#include "clicks/manifest.h"

namespace terse::clicks {

// Makes a new summary from the day's old one and the runs that are not in it. No other thread may
// change the day's runs meanwhile, but a fold may add more.
Status Summarise(store::Store& store, const DayManifest& day, const std::stop_token& stop);

}  // namespace terse::clicks
