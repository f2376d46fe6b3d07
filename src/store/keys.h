// Where the store keeps its own things. docs/storage-format.md lists every key.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "terse/base/bytes.h"
#include "terse/store/change_log.h"
#include "terse/store/transaction.h"

namespace terse::store {

inline constexpr std::string_view kHeadKey = "head";
inline constexpr std::string_view kTrimmedKey = "trimmed";
inline constexpr std::string_view kCursorPrefix = "cursor/";
inline constexpr std::string_view kFrontierPrefix = "frontier/";
inline constexpr std::string_view kFloorPrefix = "floor/";

// Then an index as a u64. The value is that head, and its frontier beyond the floor.
inline constexpr std::string_view kMarkPrefix = "mark/";

inline Head TakeHead(ByteReader& in) { return {in.Fixed64(), in.Fixed64(), in.Fixed64()}; }

inline std::string EncodeHead(const Head& head) {
  return Fixed64(head.index) + Fixed64(head.stamp) + Fixed64(head.bytes);
}

inline std::string OriginKey(std::string_view prefix, const Origin& origin) {
  return std::string(prefix) + Fixed64(origin.node) + Fixed64(origin.epoch);
}

// Adds to the frontier that is stored under `prefix`.
inline void RaisePositions(Transaction& transaction, std::string_view prefix,
                           const Frontier& positions) {
  for (const auto& [origin, last] : positions) {
    std::string key = OriginKey(prefix, origin);
    if (NumberIn(transaction.Get(Table::kMeta, key).value_or("")) >= last) continue;
    transaction.Put(Table::kMeta, std::move(key), Varint(last));
  }
}

inline std::string CounterKey(std::string_view name) { return std::string("n/").append(name); }

inline std::string CursorKey(std::string_view follower) {
  return std::string(kCursorPrefix).append(follower);
}

inline Table TableOf(Kind kind) { return Expires(kind) ? Table::kExpiring : Table::kRecords; }

inline std::string RecordKey(Kind kind, std::string_view key) {
  return std::string(1, static_cast<char>(kind)).append(key);
}

// Tombstones are kept for ever, so they are kept apart, where no scan has to step over them.
inline std::string TombstoneKey(Kind kind, std::string_view key) {
  return std::string(1, '\0').append(RecordKey(kind, key));
}

}  // namespace terse::store
