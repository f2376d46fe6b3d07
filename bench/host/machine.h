// The cores and the hardware that a run uses.
#pragma once

#include <string>
#include <vector>

#include "terse/base/status.h"

namespace terse::bench {

using CoreList = std::vector<int>;

struct Cores {
  CoreList server;  // One core, for all processes of whichever server is being measured.
  CoreList load;    // Another, for this program.
  CoreList all;     // For set-up that nobody times.
};

// Fails if this process may use fewer than two cores.
StatusOr<Cores> DivideCores();
// Applies to the calling thread and what it starts. On failure, returns false and sets errno.
bool PinTo(const CoreList& cores);

// The processor, the number of cores, the memory and the kernel.
std::string DescribeMachine(const Cores& cores);

}  // namespace terse::bench
