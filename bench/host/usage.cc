#include "host/usage.h"

#include <unistd.h>

#include <ctime>
#include <optional>
#include <vector>

#include "host/files.h"
#include "terse/base/text.h"

namespace terse::bench {
namespace {

struct ProcessEntry {
  pid_t pid;
  pid_t parent;
  Nanos ended_children;
};

// Nothing if `folder` is not a process, or no longer.
std::optional<ProcessEntry> ReadEntry(const Path& folder) {
  const auto pid = ParseUnsigned(folder.filename().string());
  if (!pid) return std::nullopt;
  const std::string stat = ReadText(folder / "stat").value_or("");
  // The name, field 2 in proc(5), may hold spaces; it ends at the last parenthesis.
  const size_t name_end = stat.rfind(')');
  if (name_end == std::string::npos) return std::nullopt;
  const auto fields = Split(std::string_view(stat).substr(name_end), ' ');
  const auto field = [&](size_t number) {
    return ParseUnsigned(fields.at(number - 2)).value_or(0);
  };
  const Nanos tick = Nanos(1s) / sysconf(_SC_CLK_TCK);
  return ProcessEntry{.pid = static_cast<pid_t>(*pid),
                      .parent = static_cast<pid_t>(field(4)),
                      .ended_children = tick * (field(16) + field(17))};
}

Nanos SumTree(pid_t root, const std::vector<ProcessEntry>& entries) {
  Nanos total = OwnCpuTime(root);
  for (const ProcessEntry& entry : entries) {
    if (entry.pid == root) total += entry.ended_children;
    if (entry.parent == root) total += SumTree(entry.pid, entries);
  }
  return total;
}

}  // namespace

Nanos OwnCpuTime(pid_t pid) {
  clockid_t clock = 0;
  timespec time = {};
  if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &time) != 0) return {};
  return std::chrono::seconds(time.tv_sec) + Nanos(time.tv_nsec);
}

Nanos CpuTimeOfTree(pid_t root) {
  std::vector<ProcessEntry> entries;
  for (const auto& folder : std::filesystem::directory_iterator("/proc")) {
    if (const auto entry = ReadEntry(folder)) entries.push_back(*entry);
  }
  return SumTree(root, entries);
}

StatusOr<uint64_t> AnonymousBytes(pid_t pid) {
  return ReadLabelledBytes(StrFormat("/proc/%d/status", pid), "RssAnon");
}

}  // namespace terse::bench
