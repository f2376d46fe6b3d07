// One entry of the change log: the records that one batch changed, which take effect together.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "terse/store/reader.h"
#include "terse/store/record.h"
#include "terse/store/stamp.h"

namespace terse::store {

// An entry's place in this node's log, from 1 with no gaps. It means nothing to another node.
using LogIndex = uint64_t;

// An entry's identity on every node. A node draws a new epoch whenever it opens its store, so a
// restored or copied node never repeats a position.
struct Position {
  uint64_t node = 0;
  uint64_t epoch = 0;
  uint64_t sequence = 0;  // From 1 within the epoch.

  bool operator==(const Position&) const = default;
};

// Holds the whole record as merged, so applying it needs no earlier entry.
struct Change {
  Kind kind{};
  std::string key;
  Record record;
};

// Chooses the changes that are worth decoding. Null chooses all.
using ChangeFilter = bool (*)(Kind kind, bool deleted);

struct LogEntry {
  // Nothing if `bytes` is not an entry.
  static std::optional<LogEntry> Decode(std::string_view bytes, ChangeFilter wanted = nullptr);

  LogIndex index = 0;  // Not part of the encoding.
  Position position;
  Stamp stamp = 0;  // At least every stamp in `changes`.
  std::vector<Change> changes;
};

// An encoded entry is its header followed by its changes.
void AppendEntryHeader(std::string& out, const Position& position, Stamp stamp);
void AppendChange(std::string& out, Kind kind, std::string_view key, const Record& record);
// The stamp of an encoded entry.
Stamp StampOfEntry(std::string_view bytes);

}  // namespace terse::store
