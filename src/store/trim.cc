#include "store/trim.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "store/keys.h"

namespace terse::store {
namespace {

// Stamps this far ahead came from a wrong clock, and waiting for them would fill the disk.
constexpr Duration kImplausible = std::chrono::days(2);
// A healthy follower may save its cursor this seldom, however short the retention is.
constexpr Duration kFollowerPatience = std::chrono::hours(1);

LogIndex BehindEveryCursor(Reader& reader, LogIndex last) {
  for (const Cursor& cursor : ReadLogState(reader, last).cursors) {
    last = std::min(last, cursor.index);
  }
  return last;
}

bool IsOverdue(Stamp stamp, Duration retention, Time now) {
  return TimeOf(stamp) <= now - retention || TimeOf(stamp) >= now + kImplausible;
}

// Where the entries that are past their retention end, to the nearest mark before.
uint64_t EndOfOverdueBytes(Reader& reader, Duration retention, Time now) {
  if (const Head head = ReadHead(reader); IsOverdue(head.stamp, retention, now)) return head.bytes;
  uint64_t bytes = 0;
  reader.Scan(Table::kMeta, kMarkPrefix, "",
              [&](std::string_view /*index*/, std::string_view mark) {
                ByteReader in(mark);
                const Head head = TakeHead(in);
                if (!IsOverdue(head.stamp, retention, now)) return false;
                bytes = head.bytes;
                return true;
              });
  return bytes;
}

Status CheckBacklog(Reader& reader, const Options& options, Time now, const Head& trimmed) {
  const Duration retention = std::max(options.log_retention, kFollowerPatience);
  if (EndOfOverdueBytes(reader, retention, now) <= trimmed.bytes + options.held_log_bytes)
    return OkStatus();
  for (const Cursor& cursor : ReadLogState(reader, 0).cursors) {
    if (cursor.index > trimmed.index) continue;
    return Unavailable(
        StrFormat("the change log is full, since its follower \"%s\" is stuck", cursor.follower));
  }
  return OkStatus();
}

void EraseMarksThrough(Transaction& transaction, LogIndex last) {
  std::vector<std::string> keys;
  transaction.Scan(Table::kMeta, kMarkPrefix, "", [&](std::string_view index, auto /*mark*/) {
    if (ByteReader(index).Fixed64() > last) return false;
    keys.push_back(std::string(kMarkPrefix).append(index));
    return true;
  });
  for (std::string& key : keys) transaction.Erase(Table::kMeta, std::move(key));
}

}  // namespace

Trim MeasureTrim(Reader& reader, const Options& options, Time now, LogIndex durable,
                 LogIndex held) {
  Trim trim{.last = ReadTrimmed(reader), .dropped = {}, .backlog = {}};
  const uint64_t overdue_end = EndOfOverdueBytes(reader, options.log_retention, now);
  const LogIndex end = BehindEveryCursor(reader, durable);
  const auto take = [&](std::string_view /*key*/, std::string_view encoded) {
    const std::optional<EncodedEntry> entry = EncodedEntry::Split(encoded);
    if (!entry || trim.last.index >= end) return false;
    if (!IsOverdue(entry->stamp, options.log_retention, now)) return false;
    if (trim.last.index >= held && overdue_end <= trim.last.bytes + options.held_log_bytes) {
      return false;
    }
    trim.last = {trim.last.index + 1, entry->stamp, trim.last.bytes + encoded.size()};
    trim.dropped.Add(entry->position);
    return true;
  };
  reader.Scan(Table::kLog, "", Fixed64(trim.last.index + 1), take);
  if (trim.last.index == ReadTrimmed(reader).index) {
    trim.backlog = CheckBacklog(reader, options, now, trim.last);
  }
  return trim;
}

void MarkLog(Transaction& transaction) {
  const Head head = ReadHead(transaction);
  if (head.index == ReadTrimmed(transaction).index) return;
  std::string key = std::string(kMarkPrefix) + Fixed64(head.index);
  if (transaction.Get(Table::kMeta, key)) return;
  const Frontier in_log = ReadFrontier(transaction).Beyond(ReadFloor(transaction));
  transaction.Put(Table::kMeta, std::move(key), EncodeHead(head) + in_log.Encode());
}

LogIndex CommitTrim(Transaction& transaction, const Trim& trim) {
  const LogIndex trimmed = ReadTrimmed(transaction).index;
  if (trim.last.index <= trimmed ||
      BehindEveryCursor(transaction, trim.last.index) < trim.last.index) {
    return trimmed;
  }
  transaction.Put(Table::kMeta, std::string(kTrimmedKey), EncodeHead(trim.last));
  RaisePositions(transaction, kFloorPrefix, trim.dropped);
  EraseMarksThrough(transaction, trim.last.index);
  return trim.last.index;
}

}  // namespace terse::store
