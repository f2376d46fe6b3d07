#include "store/change_log.h"

#include <algorithm>
#include <string>
#include <utility>

#include "store/keys.h"
#include "terse/base/bytes.h"

namespace terse::store {

LogState ReadLogState(Reader& reader, LogIndex durable) {
  LogState log;
  log.trimmed = NumberIn(reader.Get(Table::kMeta, kTrimmedKey).value_or(""));
  log.durable = durable;
  reader.Scan(Table::kMeta, kCursorPrefix, "", [&](std::string_view name, std::string_view index) {
    log.cursors.push_back({std::string(name), NumberIn(index)});
    return true;
  });
  return log;
}

std::vector<LogEntry> ReadEntries(Reader& reader, LogIndex after, LogIndex last, size_t max_bytes,
                                  ChangeFilter wanted) {
  std::vector<LogEntry> entries;
  for (size_t bytes = 0; after < last && bytes < max_bytes;) {
    const std::string stored = reader.Get(Table::kLog, Fixed64(++after)).value_or("");
    std::optional<LogEntry> entry = LogEntry::Decode(stored, wanted);
    if (!entry) {
      reader.Fail(Corrupt(StrFormat("entry %d of the change log is missing or damaged", after)));
      break;
    }
    bytes += stored.size();
    entry->index = after;
    entries.push_back(*std::move(entry));
  }
  return entries;
}

LogIndex TrimLog(Transaction& transaction, LogIndex durable, Time cutoff) {
  const LogState log = ReadLogState(transaction, durable);
  LogIndex high = durable;
  for (const Cursor& cursor : log.cursors) high = std::min(high, cursor.index);
  // Stamps rise along the log, so the last old entry is found by bisection.
  LogIndex low = log.trimmed;
  while (low < high) {
    const LogIndex middle = high - ((high - low) / 2);
    const std::string entry = transaction.Get(Table::kLog, Fixed64(middle)).value_or("");
    if (TimeOf(StampOfEntry(entry)) <= cutoff) {
      low = middle;
    } else {
      high = middle - 1;
    }
  }
  if (low != log.trimmed) transaction.Put(Table::kMeta, std::string(kTrimmedKey), Varint(low));
  return low;
}

}  // namespace terse::store
