// The measurements. To add one, write a function like those below and list it in rows.cc.
#pragma once

#include <string>
#include <vector>

#include "options.h"
#include "rows/table.h"
#include "terse/base/status.h"

namespace terse::bench {

class Lab;

// redirect_rows.cc
StatusOr<Lines> MeasureHot(Lab& lab);
StatusOr<Lines> MeasureRecorded(Lab& lab);
StatusOr<Lines> MeasurePipelined(Lab& lab);
StatusOr<Lines> MeasureConnections(Lab& lab);
StatusOr<Lines> MeasureMapOff(Lab& lab);
StatusOr<Lines> MeasureUnknown(Lab& lab);
StatusOr<Lines> MeasureLatency(Lab& lab);

// write_rows.cc
StatusOr<Lines> MeasureCreates(Lab& lab);
StatusOr<Lines> MeasureBatches(Lab& lab);

// size_rows.cc
StatusOr<Lines> MeasureMemory(Lab& lab);
StatusOr<Lines> MeasureDisk(Lab& lab);
StatusOr<Lines> MeasureLarge(Lab& lab);
StatusOr<Lines> MeasureSoak(Lab& lab);

// analytics_rows.cc
StatusOr<Lines> MeasureAnalytics(Lab& lab);
StatusOr<Lines> MeasureClickDisk(Lab& lab);

// statistics_row.cc
StatusOr<Lines> MeasureStatistics(Lab& lab);

// region_write_rows.cc
StatusOr<Lines> MeasureRegionCreates(Lab& lab);
StatusOr<Lines> MeasureAliases(Lab& lab);
StatusOr<Lines> MeasureReplicaAck(Lab& lab);
StatusOr<Lines> MeasureVisibility(Lab& lab);

// catch_up_rows.cc
StatusOr<Lines> MeasureReplay(Lab& lab);
StatusOr<Lines> MeasureSnapshot(Lab& lab);

// outage_row.cc
StatusOr<Lines> MeasureOutage(Lab& lab);

std::vector<std::string> RowNames();

// Measures the chosen rows and prints their table to stdout. A row that fails ends the run, and
// the rows before it are still printed. A missed target is not an error.
Status RunRows(Options options);

}  // namespace terse::bench
