#include "terse/store/reader.h"

#include <utility>

#include "store/keys.h"

namespace terse::store {

std::optional<Record> Reader::GetRecord(Kind kind, std::string_view key) {
  std::optional<std::string> bytes = Get(TableOf(kind), RecordKey(kind, key));
  if (!bytes) bytes = Get(TableOf(kind), TombstoneKey(kind, key));
  if (!bytes) return std::nullopt;
  return Decode(*std::move(bytes));
}

void Reader::ScanRecords(Kind kind, std::string_view from, RecordVisitor visit) {
  Scan(TableOf(kind), RecordKey(kind, {}), from, [&](std::string_view key, std::string_view value) {
    const std::optional<Record> record = Decode(std::string(value));
    return record && visit(key, *record);
  });
}

bool Reader::ScanEveryRecord(std::string& place, EncodedVisitor visit) {
  for (const Table table : {Table::kRecords, Table::kExpiring}) {
    const char mark = static_cast<char>(table);
    if (!place.empty() && place.front() > mark) continue;
    const std::string from = place.starts_with(mark) ? place.substr(1) : "";
    bool refused = false;
    Scan(table, "", from, [&](std::string_view stored_key, std::string_view record) {
      const std::string_view key = stored_key.substr(stored_key.starts_with('\0') ? 1 : 0);
      refused = !visit(static_cast<Kind>(key.front()), key.substr(1), record);
      if (refused) place = std::string(1, mark).append(stored_key);
      return !refused;
    });
    if (refused) return false;
  }
  return true;
}

uint64_t Reader::GetCounter(std::string_view name) {
  return NumberIn(Get(Table::kMeta, CounterKey(name)).value_or(""));
}

std::optional<Record> Reader::Decode(std::string bytes) {
  std::optional<Record> record = Record::Decode(std::move(bytes));
  if (!record) Fail(Corrupt("a stored record is damaged"));
  return record;
}

}  // namespace terse::store
