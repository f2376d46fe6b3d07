// Who is in a cluster.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "terse/base/units.h"

namespace terse::cluster {

struct Member {
  bool operator==(const Member&) const = default;

  std::string name;
  std::string host;  // Where this node dials it: a name, or an IP address without brackets.
  uint16_t port = 0;
  // A region has one, and votes. An edge has none.
  std::optional<uint8_t> slot;
};

struct Options {
  std::string_view RegionOf(uint8_t slot) const {
    const auto found = std::ranges::find(nodes, slot, &Member::slot);
    return found != nodes.end() ? std::string_view(found->name) : "unknown";
  }

  std::string node;           // This node's name; empty on a single node.
  std::vector<Member> nodes;  // This one included. No name or slot stands twice.
  // About the most that one message holds of the log, or of a snapshot.
  size_t message_bytes = 256 * kKiB;
};

}  // namespace terse::cluster
