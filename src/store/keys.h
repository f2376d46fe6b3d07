// Where the store keeps its own things. docs/storage-format.md lists every key.
#pragma once

#include <string>
#include <string_view>

#include "terse/store/reader.h"

namespace terse::store {

inline constexpr std::string_view kHeadKey = "head";
inline constexpr std::string_view kTrimmedKey = "trimmed";
inline constexpr std::string_view kCursorPrefix = "cursor/";

inline std::string CounterKey(std::string_view name) { return std::string("n/").append(name); }

inline std::string CursorKey(std::string_view follower) {
  return std::string(kCursorPrefix).append(follower);
}

inline Table TableOf(Kind kind) {
  return static_cast<uint8_t>(kind) >= 0x80 ? Table::kExpiring : Table::kRecords;
}

inline std::string RecordKey(Kind kind, std::string_view key) {
  return std::string(1, static_cast<char>(kind)).append(key);
}

// Tombstones are kept for ever, so they are kept apart, where no scan has to step over them.
inline std::string TombstoneKey(Kind kind, std::string_view key) {
  return std::string(1, '\0').append(RecordKey(kind, key));
}

}  // namespace terse::store
