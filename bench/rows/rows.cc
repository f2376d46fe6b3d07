#include "rows/rows.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>

#include "rows/lab.h"
#include "servers/nginx.h"

namespace terse::bench {
namespace {

struct Row {
  const char* name;
  StatusOr<Lines> (*measure)(Lab&);
};

constexpr auto kRows = std::to_array<Row>({
    {"hot", MeasureHot},
    {"pipelined", MeasurePipelined},
    {"connections", MeasureConnections},
    {"map-off", MeasureMapOff},
    {"unknown", MeasureUnknown},
    {"creates", MeasureCreates},
    {"batches", MeasureBatches},
    {"latency", MeasureLatency},
    {"memory", MeasureMemory},
    {"disk", MeasureDisk},
    {"large", MeasureLarge},
    {"recorded", MeasureRecorded},
    {"analytics", MeasureAnalytics},
    {"click-disk", MeasureClickDisk},
    {"statistics", MeasureStatistics},
    {"soak", MeasureSoak},
    {"region-creates", MeasureRegionCreates},
    {"aliases", MeasureAliases},
    {"replica-ack", MeasureReplicaAck},
    {"visibility", MeasureVisibility},
    {"replay", MeasureReplay},
    {"snapshot", MeasureSnapshot},
    {"outage", MeasureOutage},
});

// The first number that a program prints when asked for its version.
std::string VersionOf(const std::string& program, const char* flag, const Path& folder) {
  const std::string output =
      RunToEnd({.arguments = {program, flag}, .folder = folder}).value_or("");
  const size_t start = output.find_first_of(kDigits);
  if (start == std::string::npos) return "(unknown version)";
  return output.substr(start, output.find_first_of(" \n", start) - start);
}

StatusOr<std::string> Heading(const Options& options, const Cores& cores) {
  TERSE_ASSIGN(const auto scratch, TempFolder::Create(options.temp_dir));
  const Path& folder = scratch->path();
  return StrFormat("%s. Terse %s, nginx %s, Redis %s, PostgreSQL %s. %d links, %d rounds of %g s.",
                   DescribeMachine(cores), VersionOf(options.terse, "--version", folder),
                   VersionOf(kNginxProgram, "-v", folder),
                   VersionOf(kRedisProgram, "--version", folder),
                   VersionOf(PostgresProgram("postgres"), "--version", folder), options.links,
                   options.rounds, options.seconds);
}

Status MeasureChosen(Lab& lab, Lines& lines) {
  const auto& only = lab.options().only;
  for (const Row& row : kRows) {
    if (!only.empty() && std::ranges::count(only, row.name) == 0) continue;
    Progress(StrFormat("== %s", row.name));
    const StatusOr<Lines> measured = row.measure(lab);
    TERSE_TRY(Within(row.name, measured.status()));
    lines.insert(lines.end(), measured->begin(), measured->end());
  }
  return OkStatus();
}

}  // namespace

std::vector<std::string> RowNames() {
  std::vector<std::string> names(kRows.size());
  std::ranges::transform(kRows, names.begin(), &Row::name);
  return names;
}

Status RunRows(Options options) {
  CatchInterrupts();
  umask(022);  // Unprivileged peers read files that are written here, in their private folders.
  options.terse = std::filesystem::absolute(options.terse);
  TERSE_ASSIGN(const Cores cores, DivideCores());
  if (!PinTo(cores.load)) return SystemError("pinning to a core");
  TERSE_ASSIGN(const std::string heading, Heading(options, cores));

  Lab lab(std::move(options), cores);
  Lines lines;
  Status status = MeasureChosen(lab, lines);
  if (!lines.empty()) absl::PrintF("%s\n\n%s", heading, FormatTable(lines));
  return status;
}

}  // namespace terse::bench
