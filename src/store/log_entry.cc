#include "terse/store/log_entry.h"

#include <utility>

#include "terse/base/bytes.h"

namespace terse::store {

std::optional<LogEntry> LogEntry::Decode(std::string_view bytes, ChangeFilter wanted) {
  ByteReader in(bytes);
  LogEntry entry;
  entry.stamp = in.Fixed64();
  entry.position = {in.Fixed64(), in.Fixed64(), in.Varint()};
  while (!in.empty()) {
    const auto kind = static_cast<Kind>(in.Byte());
    const std::string_view key = in.Sized();
    const std::string_view encoded = in.Sized();
    if (wanted != nullptr && !wanted(kind, Record::IsTombstone(encoded))) continue;
    std::optional<Record> record = Record::Decode(std::string(encoded));
    if (!record) return std::nullopt;
    entry.changes.push_back({kind, std::string(key), *std::move(record)});
  }
  if (!in.ok()) return std::nullopt;
  return entry;
}

void AppendEntryHeader(std::string& out, const Position& position, Stamp stamp) {
  AppendFixed64(out, stamp);
  AppendFixed64(out, position.node);
  AppendFixed64(out, position.epoch);
  AppendVarint(out, position.sequence);
}

void AppendChange(std::string& out, Kind kind, std::string_view key, const Record& record) {
  out += static_cast<char>(kind);
  AppendSized(out, key);
  AppendSized(out, record.bytes());
}

Stamp StampOfEntry(std::string_view bytes) { return ByteReader(bytes).Fixed64(); }

}  // namespace terse::store
