// One entry of the change log: the records that one batch changed, which take effect together.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>

#include "terse/store/frontier.h"
#include "terse/store/reader.h"
#include "terse/store/record.h"
#include "terse/store/stamp.h"

namespace terse::store {

// An entry's place in this node's log, from 1 with no gaps. It means nothing to another node.
using LogIndex = uint64_t;

// Holds the whole record as its origin had it, so applying it needs no earlier entry.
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
  Stamp stamp = 0;  // When this node logged it.
  std::vector<Change> changes;
};

// An encoded entry is its header followed by its changes.
void AppendEntryHeader(std::string& out, const Position& position, Stamp stamp);
void AppendChange(std::string& out, Kind kind, std::string_view key, std::string_view record);
// Stops and returns false at the first that is malformed, or that `visit` returns false for.
bool ForEachChange(
    std::string_view changes,
    absl::FunctionRef<bool(Kind kind, std::string_view key, std::string_view record)> visit);

// An entry with only its header decoded. It points into the bytes.
struct EncodedEntry {
  static std::optional<EncodedEntry> Split(std::string_view bytes);

  Position position;
  Stamp stamp = 0;
  std::string_view changes;
};

}  // namespace terse::store
