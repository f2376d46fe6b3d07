// What an operator is told about a cluster.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "terse/base/clock.h"
#include "terse/cluster/options.h"

namespace terse::cluster {

// What this node can do for its users.
enum class Phase : uint8_t {
  kEmpty,    // It has no data yet, and serves nothing.
  kFilling,  // It serves what it has, but is catching up, and should get no traffic.
  kReady,
  kRemoved,  // The others have fenced it. It takes no writes, and should get no traffic.
};

enum class PeerState : uint8_t {
  kConnecting,  // Not yet known to be up or down.
  kUp,
  kFilling,  // Connected, and needs or is taking a snapshot.
  kDown,
  kRemoving,  // Fenced, while the others exchange its entries.
  kRemoved,
};

struct PeerReport {
  Member member;
  PeerState state = PeerState::kConnecting;
  std::string error;  // Why it is down, or what is wrong with its clock; else empty.
  bool voting = false;
  // The entries of this node's log that it has not confirmed, and the age of the oldest. Unknown
  // until it has been connected.
  std::optional<uint64_t> lag_entries;
  std::optional<Duration> lag;
  // These three are known while it is connected.
  std::optional<uint64_t> missing_entries;  // What it has and this node lacks.
  std::optional<Duration> round_trip;
  std::optional<Duration> clock_ahead;  // Of this node's; negative if behind.
};

struct Report {
  Member self;
  Phase phase = Phase::kEmpty;
  bool voting = false;
  std::vector<std::string> warnings;  // What this node waits for, or an operator should fix.
  std::vector<PeerReport> peers;      // In the order of the configuration.
};

// One node's records, less those that were being changed.
struct Checksum {
  std::string node;
  std::string error;  // Why there is no digest; else empty.
  uint64_t records = 0;
  uint64_t digest = 0;
};

struct Verification {
  // Whether every node gave a digest, and all are the same.
  bool agreed() const;

  std::vector<Checksum> nodes;  // This one first. Removed ones are left out.
  uint64_t skipped = 0;         // Records that were being changed.
};

}  // namespace terse::cluster
