// What a running process uses, as the kernel counts it.
#pragma once

#include <sys/types.h>

#include <cstdint>

#include "host/waiting.h"

namespace terse::bench {

// User and system time of `root` and its descendants, with the threads and processes that have
// ended. Exact to the nanosecond, but for ended processes, whose sum Linux rounds to a clock tick.
Nanos CpuTimeOfTree(pid_t root);

// The same for the threads of one process.
Nanos OwnCpuTime(pid_t pid);

// Resident memory that no file backs, so neither program text nor the page cache.
StatusOr<uint64_t> AnonymousBytes(pid_t pid);

}  // namespace terse::bench
