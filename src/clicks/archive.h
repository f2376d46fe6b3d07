// A compressed file of single clicks for each finished UTC day.
#pragma once

#include <stop_token>
#include <string>

#include "clicks/manifest.h"

namespace terse::clicks {

// Writes `directory`/clicks-YYYY-MM-DD.jsonl.gz, which appears only when it is complete and
// durable. A day that gets late clicks is written again, while all of its single clicks are there.
Status ArchiveDay(store::Store& store, const std::string& directory, const DayManifest& day,
                  const std::stop_token& stop);

}  // namespace terse::clicks
