// Reading and trimming the change log.
#pragma once

#include <cstddef>
#include <vector>

#include "terse/store/log_entry.h"
#include "terse/store/transaction.h"
#include "terse/store/usage.h"

namespace terse::store {

LogState ReadLogState(Reader& reader, LogIndex durable);

// The entries in (after, last], stopping once they hold `max_bytes`.
std::vector<LogEntry> ReadEntries(Reader& reader, LogIndex after, LogIndex last, size_t max_bytes,
                                  ChangeFilter wanted = nullptr);

// Marks as trimmed the entries that are durable, no later than `cutoff`, and behind every cursor.
// Returns the last trimmed entry.
LogIndex TrimLog(Transaction& transaction, LogIndex durable, Time cutoff);

}  // namespace terse::store
