#include "store/trim.h"

#include <algorithm>

#include "store/keys.h"

namespace terse::store {
namespace {

// Stamps this far ahead came from a wrong clock, and waiting for them would fill the disk.
constexpr Duration kImplausible = std::chrono::days(2);

LogIndex BehindEveryCursor(Reader& reader, LogIndex last) {
  for (const Cursor& cursor : ReadLogState(reader, last).cursors) {
    last = std::min(last, cursor.index);
  }
  return last;
}

}  // namespace

Trim MeasureTrim(Reader& reader, const Options& options, Time now, LogIndex durable,
                 LogIndex held) {
  Trim trim{.last = ReadTrimmed(reader), .dropped = {}};
  const uint64_t total_bytes = ReadHead(reader).bytes;
  const LogIndex end = BehindEveryCursor(reader, durable);
  const auto take = [&](std::string_view /*key*/, std::string_view encoded) {
    const std::optional<EncodedEntry> entry = EncodedEntry::Split(encoded);
    if (!entry || trim.last.index >= end) return false;
    const Time written = TimeOf(entry->stamp);
    if (written > now - options.log_retention && written < now + kImplausible) return false;
    if (trim.last.index >= held && total_bytes - trim.last.bytes <= options.held_log_bytes) {
      return false;
    }
    trim.last = {trim.last.index + 1, entry->stamp, trim.last.bytes + encoded.size()};
    trim.dropped.Add(entry->position);
    return true;
  };
  reader.Scan(Table::kLog, "", Fixed64(trim.last.index + 1), take);
  return trim;
}

LogIndex CommitTrim(Transaction& transaction, const Trim& trim) {
  const LogIndex trimmed = ReadTrimmed(transaction).index;
  if (trim.last.index <= trimmed ||
      BehindEveryCursor(transaction, trim.last.index) < trim.last.index) {
    return trimmed;
  }
  transaction.Put(Table::kMeta, std::string(kTrimmedKey), EncodeHead(trim.last));
  RaisePositions(transaction, kFloorPrefix, trim.dropped);
  return trim.last.index;
}

}  // namespace terse::store
