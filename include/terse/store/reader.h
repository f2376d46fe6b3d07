// Reading the store.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <absl/functional/function_ref.h>

#include "terse/base/status.h"
#include "terse/store/record.h"

namespace terse::store {

// Key spaces, each tuned for one pattern of access.
enum class Table : uint8_t {
  kMeta,        // This node's own state: counters, cursors, the head of the log.
  kRecords,     // Records, mostly appended in order of id.
  kExpiring,    // Records of the kinds that expire.
  kLookups,     // Indexes read by exact key, where the key is often absent.
  kScans,       // Indexes read by prefix.
  kLog,         // The change log.
  kClicks,      // Pages of single clicks, appended in order and erased from the front.
  kStatistics,  // Pages of sums, appended in order.
  kStaged,      // Another node's derived state, until it is adopted.
};
inline constexpr size_t kTableCount = 9;

// What a record is. The numbers are stored. Kinds from 0x40 to 0x5F are events, which are only ever
// in the log. Kinds from 0x80 up are dropped by each node on its own once the time in their
// kExpiryTag field has passed.
enum class Kind : uint8_t {
  kInstallation = 1,
  kLink = 2,
  kApiKey = 3,
  kClaim = 4,
  kRemoval = 5,
  kClickSegment = 0x40,
  kReceipt = 0x80,
};
inline constexpr Tag kExpiryTag = 1;  // Unix milliseconds.

inline bool IsEvent(Kind kind) { return (static_cast<uint8_t>(kind) & 0xE0) == 0x40; }
inline bool Expires(Kind kind) { return static_cast<uint8_t>(kind) >= 0x80; }

// A failed read looks like an absent key and is remembered in status(). Whoever lends out a Reader
// checks that afterwards and throws the result away, so code that reads need not handle errors.
class Reader {
 public:
  // Returns whether to go on.
  using Visitor = absl::FunctionRef<bool(std::string_view key, std::string_view value)>;
  using RecordVisitor = absl::FunctionRef<bool(std::string_view key, const Record& record)>;

  using EncodedVisitor =
      absl::FunctionRef<bool(Kind kind, std::string_view key, std::string_view record)>;

  virtual ~Reader() = default;

  virtual std::optional<std::string> Get(Table table, std::string_view key) = 0;
  // Visits, in order, the keys that start with `prefix` and are at least `prefix` + `from`. The
  // visitor gets each key without the prefix.
  virtual void Scan(Table table, std::string_view prefix, std::string_view from, Visitor visit) = 0;

  // The record or its tombstone.
  std::optional<Record> GetRecord(Kind kind, std::string_view key);
  // In order of key, leaving out tombstones.
  void ScanRecords(Kind kind, std::string_view from, RecordVisitor visit);
  // Every record of every kind, tombstones first, from a `place` that starts empty. It is left at
  // the record that `visit` refused. Returns whether it reached the end.
  bool ScanEveryRecord(std::string& place, EncodedVisitor visit);
  virtual uint64_t GetCounter(std::string_view name);

  void Fail(const Status& status) { status_.Update(status); }
  const Status& status() const { return status_; }

 private:
  std::optional<Record> Decode(std::string bytes);

  Status status_;
};

// The store as it was at one moment, for reading in many steps. It keeps what has since been
// overwritten on the disk, and fails once the store has been reopened.
class Moment {
 public:
  virtual ~Moment() = default;
  // Lends `read` a Reader and returns its status.
  virtual Status Read(absl::FunctionRef<void(Reader&)> read) = 0;
};

}  // namespace terse::store
