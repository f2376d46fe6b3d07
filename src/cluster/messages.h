// What nodes say to each other. docs/replication.md has the bytes.
//
// Adjacent releases replicate together: a field or a message may be added at the end of its list,
// and a node passes over those that it does not know.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <variant>

#include "terse/store/frontier.h"

namespace terse::cluster {

// The versions that this release speaks.
inline constexpr uint64_t kOldestProtocol = 1;
inline constexpr uint64_t kNewestProtocol = 1;

// Each side's first message. The other answers with a Pulse or a Farewell.
struct Hello {
  auto Fields() {
    return std::tie(oldest_protocol, newest_protocol, name, slot, addressee, epoch, cluster, empty);
  }

  uint64_t oldest_protocol = kOldestProtocol;
  uint64_t newest_protocol = kNewestProtocol;
  std::string name;
  uint64_t slot = 0;      // Plus one; 0 for an edge.
  std::string addressee;  // Whom it dialled; empty if it accepted.
  uint64_t epoch = 0;
  uint64_t cluster = 0;  // 0 while it belongs to none.
  bool empty = false;
};

// The last message of a connection.
struct Farewell {
  auto Fields() { return std::tie(reason, removal); }

  std::string reason;   // Empty if only because the two have another connection.
  std::string removal;  // The record that removed the receiver, if that is why.
};

// The heartbeat.
struct Pulse {
  auto Fields() { return std::tie(cluster, empty, filling, voting, time, sent, echo, has, floor); }

  uint64_t cluster = 0;
  bool empty = false;
  bool filling = false;  // It is taking a snapshot.
  bool voting = false;
  uint64_t time = 0;  // Unix milliseconds.
  uint64_t sent = 0;  // Milliseconds on the sender's steady clock, plus one.
  uint64_t echo = 0;  // The receiver's latest `sent`, plus the time since that arrived.
  // What has been added to its durable frontier, and to its floor, since its previous pulse.
  store::Frontier has;
  store::Frontier floor;
};

struct Entries {
  auto Fields() { return std::tie(entries); }

  std::string entries;  // Each is encoded, and sized.
};

// One more Entries or Piece is on disk.
struct Stored {
  static auto Fields() { return std::tie(); }
};

enum class Topic : uint8_t {
  kRound,    // Nothing. The answer comes behind all that the node has committed.
  kForward,  // An edge's request.
  // These arrive behind all that the asker has committed.
  kFence,   // As kRound, but also behind the writes that the node has queued.
  kVote,    // A lane and the stamp of its claim.
  kRetire,  // As kFence, after the node has stopped taking writes.
  kSurvey,  // The two steps of a verification.
  kDigest,
};

inline bool TravelsBehindLog(Topic topic) { return topic > Topic::kForward; }

struct Ask {
  auto Fields() { return std::tie(id, topic, payload); }

  uint64_t id = 0;
  Topic topic{};
  std::string payload;
};

// It arrives behind all that its sender had committed when it answered.
struct Answer {
  auto Fields() { return std::tie(id, ok, payload); }

  uint64_t id = 0;
  bool ok = false;
  std::string payload;  // Or why not.
};

// Asks for a snapshot.
struct Fetch {
  auto Fields() { return std::tie(with_derived); }

  bool with_derived = false;
};

// A snapshot is its parts in this order.
enum class Part : uint8_t {
  kBegin,    // The entries that its records may reflect, as a frontier.
  kRecords,  // Changes, as in a log entry.
  kDerived,  // For each key: a byte for the table, the sized key, the sized value.
  kEvents,   // The changes that the derived state does not count yet.
  kEnd,      // The entries that it stands for.
};

struct Piece {
  auto Fields() { return std::tie(part, bytes); }

  Part part{};
  std::string bytes;
};

// A message's place in this list is its type on the wire.
using Message = std::variant<Hello, Farewell, Pulse, Entries, Stored, Ask, Answer, Fetch, Piece>;

}  // namespace terse::cluster
