#include "host/machine.h"

#include <sched.h>
#include <sys/utsname.h>

#include "host/files.h"

namespace terse::bench {

StatusOr<Cores> DivideCores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return SystemError("listing cores");
  CoreList all;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &allowed)) all.push_back(core);
  }
  if (all.size() < 2) return Invalid("two cores are needed: one for the server, one for the load");
  // In the usual numberings, the first and the last are not two threads of one physical core.
  return Cores{.server = {all.back()}, .load = {all.front()}, .all = all};
}

bool PinTo(const CoreList& cores) {
  cpu_set_t set;
  CPU_ZERO(&set);
  for (const int core : cores) CPU_SET(core, &set);
  return sched_setaffinity(0, sizeof set, &set) == 0;
}

std::string DescribeMachine(const Cores& cores) {
  utsname system = {};
  uname(&system);
  const uint64_t memory = ReadLabelledBytes("/proc/meminfo", "MemTotal").value_or(0);
  return StrFormat("%s, %d cores, %.0f GiB, Linux %s",
                   ReadLabelled("/proc/cpuinfo", "model name").value_or(system.machine),
                   cores.all.size(), static_cast<double>(memory) / (1 << 30), system.release);
}

}  // namespace terse::bench
