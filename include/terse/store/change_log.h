// Reading the change log.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "terse/store/frontier.h"
#include "terse/store/log_entry.h"
#include "terse/store/reader.h"
#include "terse/store/usage.h"

namespace terse::store {

// A place in the log.
struct Head {
  LogIndex index = 0;
  Stamp stamp = 0;
  uint64_t bytes = 0;  // Of every entry up to here, trimmed or not.
};

// The last committed entry, and the last trimmed one.
Head ReadHead(Reader& reader);
Head ReadTrimmed(Reader& reader);
LogState ReadLogState(Reader& reader, LogIndex durable);

// Every entry whose changes the store has.
Frontier ReadFrontier(Reader& reader);
// Of those, the ones that the log may lack: they were trimmed, or came in a snapshot. The log can
// bring only a node that has them up to date.
Frontier ReadFloor(Reader& reader);

// The log is marked about once a minute. Returns the last mark up to which `theirs`, which must
// cover the floor, has every entry; or else the last trimmed entry.
LogIndex FindMarkWithin(Reader& reader, const Frontier& theirs);

// Fails the reader if it is not there.
std::string ReadEncodedEntry(Reader& reader, LogIndex index);
// The entries in (after, last], stopping once they hold `max_bytes`.
std::vector<LogEntry> ReadEntries(Reader& reader, LogIndex after, LogIndex last, size_t max_bytes,
                                  ChangeFilter wanted = nullptr);

}  // namespace terse::store
