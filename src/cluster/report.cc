#include "terse/cluster/report.h"

#include <algorithm>

namespace terse::cluster {

bool Verification::agreed() const {
  return std::ranges::all_of(nodes, [this](const Checksum& node) {
    return node.error.empty() && node.digest == nodes.front().digest &&
           node.records == nodes.front().records;
  });
}

}  // namespace terse::cluster
