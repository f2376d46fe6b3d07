// What an installation keeps of its clicks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "terse/base/clock.h"
#include "terse/base/units.h"

namespace terse::clicks {

struct Options {
  std::string geoip;  // An .mmdb file; empty for the starter data.
  // Single clicks go when they pass either bound. Their statistics stay.
  Duration retention = std::chrono::days(30);
  uint64_t retention_bytes = 10 * kGiB;
  // Older statistics are kept by UTC day instead of by quarter of an hour.
  Duration detail_retention = std::chrono::days(400);
  std::string archive_dir;  // Empty for no archive.
  // Clicks that wait for the disk. Past this, new ones are dropped and counted.
  uint64_t buffer_bytes = 64 * kMiB;
  // Clicks held in memory before they are folded. Larger folds cost less for each click.
  size_t fold_clicks = 2'000'000;
};

}  // namespace terse::clicks
