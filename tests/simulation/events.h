// What is counted over seeds, to show that they reach the cases that matter.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace terse::simulation {

// Each with the words that it is reported in.
#define TERSE_SIMULATED_EVENTS(EVENT)                                 \
  EVENT(kCut, "connections cut")                                      \
  EVENT(kBlackHole, "connections black-holed")                        \
  EVENT(kPartition, "partitions")                                     \
  EVENT(kOneWayPartition, "one-way partitions")                       \
  EVENT(kPause, "pauses")                                             \
  EVENT(kRestart, "clean restarts")                                   \
  EVENT(kCrash, "crashes")                                            \
  EVENT(kUnsyncedDropped, "losses of unsynced writes")                \
  EVENT(kRecovery, "recoveries from a failed disk")                   \
  EVENT(kClockJump, "clock jumps")                                    \
  EVENT(kWipe, "wipes")                                               \
  EVENT(kRestore, "restores from a copy")                             \
  EVENT(kRollback, "rollbacks that kept the fingerprint")             \
  EVENT(kRemoval, "removals")                                         \
  EVENT(kForcedRemoval, "forced removals")                            \
  EVENT(kRejoin, "removed nodes wiped to rejoin")                     \
  EVENT(kGrowth, "single nodes grown into a cluster")                 \
  EVENT(kTrim, "log trims")                                           \
  EVENT(kSnapshot, "snapshots adopted")                               \
  EVENT(kInterruptedSnapshot, "snapshots interrupted")                \
  EVENT(kMutualTrim, "logs trimmed past each other")                  \
  EVENT(kCode, "codes generated")                                     \
  EVENT(kAlias, "aliases granted")                                    \
  EVENT(kAliasLikeCode, "aliases granted that a node would generate") \
  EVENT(kAliasAgain, "aliases granted again after a delete")          \
  EVENT(kContest, "claims that met another region's")                 \
  EVENT(kNoMajority, "claims that found no majority")                 \
  EVENT(kRetry, "retries answered by another region")                 \
  EVENT(kEdit, "edits")                                               \
  EVENT(kEditOfFuture, "edits of a version from a clock far ahead")   \
  EVENT(kDelete, "deletes")                                           \
  EVENT(kReplicaAck, "writes confirmed by a replica")                 \
  EVENT(kLostWrite, "writes lost with a disk, as their ack allows")   \
  EVENT(kForward, "writes forwarded by an edge")                      \
  EVENT(kCatchUp, "catch-up rounds that had something to fetch")      \
  EVENT(kVerify, "verifications under load")                          \
  EVENT(kSegment, "click segments")                                   \
  EVENT(kRepeatedSegment, "click segments published again")           \
  EVENT(kDisplacement, "links displaced")

#define TERSE_NAME(name, words) name,
#define TERSE_WORDS(name, words) std::string_view(words),
enum class Event : uint8_t { TERSE_SIMULATED_EVENTS(TERSE_NAME) };
inline constexpr std::array kEventWords = {TERSE_SIMULATED_EVENTS(TERSE_WORDS)};
#undef TERSE_WORDS
#undef TERSE_NAME
#undef TERSE_SIMULATED_EVENTS

using EventCounts = std::array<uint64_t, kEventWords.size()>;  // By Event.

}  // namespace terse::simulation
