#include "terse/store/change_log.h"

#include <utility>

#include "store/keys.h"
#include "terse/base/bytes.h"

namespace terse::store {
namespace {

Head ReadPlace(Reader& reader, std::string_view key) {
  const std::optional<std::string> stored = reader.Get(Table::kMeta, key);
  if (!stored) return {};
  ByteReader in(*stored);
  const Head head = TakeHead(in);
  if (!in.ok()) reader.Fail(Corrupt("the bounds of the change log are damaged"));
  return head;
}

Frontier ReadPositions(Reader& reader, std::string_view prefix) {
  Frontier frontier;
  reader.Scan(Table::kMeta, prefix, "", [&](std::string_view origin, std::string_view last) {
    ByteReader in(origin);
    frontier.Add({{in.Fixed64(), in.Fixed64()}, NumberIn(last)});
    return true;
  });
  return frontier;
}

Status Damaged(LogIndex index) {
  return Corrupt(StrFormat("entry %d of the change log is missing or damaged", index));
}

}  // namespace

Head ReadHead(Reader& reader) { return ReadPlace(reader, kHeadKey); }

Head ReadTrimmed(Reader& reader) { return ReadPlace(reader, kTrimmedKey); }

LogState ReadLogState(Reader& reader, LogIndex durable) {
  LogState log;
  log.trimmed = ReadTrimmed(reader).index;
  log.durable = durable;
  reader.Scan(Table::kMeta, kCursorPrefix, "", [&](std::string_view name, std::string_view index) {
    log.cursors.push_back({std::string(name), NumberIn(index)});
    return true;
  });
  return log;
}

Frontier ReadFrontier(Reader& reader) { return ReadPositions(reader, kFrontierPrefix); }

Frontier ReadFloor(Reader& reader) { return ReadPositions(reader, kFloorPrefix); }

LogIndex FindMarkWithin(Reader& reader, const Frontier& theirs) {
  LogIndex found = ReadTrimmed(reader).index;
  reader.Scan(Table::kMeta, kMarkPrefix, Fixed64(found),
              [&](auto /*index*/, std::string_view mark) {
                ByteReader in(mark);
                const LogIndex index = TakeHead(in).index;
                const std::optional<Frontier> frontier = Frontier::Decode(in.rest());
                if (!frontier || !theirs.Covers(*frontier)) return false;
                found = index;
                return true;
              });
  return found;
}

std::string ReadEncodedEntry(Reader& reader, LogIndex index) {
  std::optional<std::string> stored = reader.Get(Table::kLog, Fixed64(index));
  if (!stored) reader.Fail(Damaged(index));
  return std::move(stored).value_or("");
}

std::vector<LogEntry> ReadEntries(Reader& reader, LogIndex after, LogIndex last, size_t max_bytes,
                                  ChangeFilter wanted) {
  std::vector<LogEntry> entries;
  for (size_t bytes = 0; after < last && bytes < max_bytes;) {
    const std::string stored = ReadEncodedEntry(reader, ++after);
    std::optional<LogEntry> entry = LogEntry::Decode(stored, wanted);
    if (!entry) {
      reader.Fail(Damaged(after));
      break;
    }
    bytes += stored.size();
    entry->index = after;
    entries.push_back(*std::move(entry));
  }
  return entries;
}

}  // namespace terse::store
