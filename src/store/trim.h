// Trimming the change log. A trim is measured apart from the committing thread, since it reads
// every entry that it drops.
#pragma once

#include "terse/store/change_log.h"
#include "terse/store/options.h"
#include "terse/store/transaction.h"

namespace terse::store {

struct Trim {
  Head last;
  Frontier dropped;
  // Not OK if a follower keeps more than the limit from being trimmed.
  Status backlog;
};

// Takes the entries that are durable, past their retention and behind every cursor. Those after
// `held` go only while the entries that are past their retention exceed the limit.
Trim MeasureTrim(Reader& reader, const Options& options, Time now, LogIndex durable, LogIndex held);

// Marks the log's head, which lets a later reader tell ages and frontiers without a scan.
void MarkLog(Transaction& transaction);

// Does nothing if a cursor has since been placed in its way. Returns the last trimmed entry.
LogIndex CommitTrim(Transaction& transaction, const Trim& trim);

}  // namespace terse::store
