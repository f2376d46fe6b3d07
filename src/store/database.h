// RocksDB, behind the few operations that the store needs.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include <absl/functional/function_ref.h>

#include "terse/base/clock.h"
#include "terse/base/status.h"
#include "terse/store/options.h"
#include "terse/store/reader.h"
#include "terse/store/transaction.h"
#include "terse/store/usage.h"

namespace terse::store {

// Every method is safe from any thread, but only one thread may Write or Reopen.
class Database {
 public:
  // Where the disk takes no writes, opens an existing database for reading, with health() failed.
  static StatusOr<std::unique_ptr<Database>> Open(const Options& options, const Clock& clock);
  virtual ~Database() = default;

  // Lends `read` a Reader and returns its status.
  virtual Status Read(absl::FunctionRef<void(Reader&)> read) = 0;
  // The same, with every read as of one moment.
  virtual Status ReadSnapshot(absl::FunctionRef<void(Reader&)> read) = 0;
  // The same, but any read that would wait for the disk fails instead.
  virtual Status ReadFromMemory(absl::FunctionRef<void(Reader&)> read) = 0;
  // Must not outlive the database.
  virtual StatusOr<std::unique_ptr<Moment>> Pin() = 0;

  // Atomic, and readable at once, but durable only after the next Sync.
  virtual Status Write(const Mutations& mutations) = 0;
  // Frees the space of the log's entries up to `last`: whole files now, the rest at compaction.
  virtual Status DropLogThrough(LogIndex last) = 0;
  // Erases the keys that start with any of `prefixes`, durably, and frees their space. Any thread
  // may call it.
  virtual Status ErasePrefixes(Table table, std::span<const std::string> prefixes) = 0;
  virtual Status Sync() = 0;

  // The first failure of a write, a sync or RocksDB's background work since opening. Once there
  // is one, those calls return it, and reads go on.
  virtual Status health() const = 0;
  // Clears health() if the disk takes writes again. Writes that were not synced may be gone.
  virtual Status Reopen() = 0;

  // Moves the write buffers to their files, so that the next start has nothing to replay.
  virtual Status Flush() = 0;
  virtual Status StartDueCompactions() = 0;
  virtual Status Compact() = 0;
  // Makes a running Compact, and later ones, give up.
  virtual void CancelCompaction() = 0;
  virtual Usage usage() = 0;
};

}  // namespace terse::store
