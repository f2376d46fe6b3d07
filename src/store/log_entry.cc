#include "terse/store/log_entry.h"

#include <utility>

#include "terse/base/bytes.h"

namespace terse::store {

std::optional<EncodedEntry> EncodedEntry::Split(std::string_view bytes) {
  ByteReader in(bytes);
  EncodedEntry entry;
  entry.stamp = in.Fixed64();
  entry.position = {{in.Fixed64(), in.Fixed64()}, in.Varint()};
  entry.changes = in.rest();
  return in.ok() ? std::optional(entry) : std::nullopt;
}

bool ForEachChange(
    std::string_view changes,
    absl::FunctionRef<bool(Kind kind, std::string_view key, std::string_view record)> visit) {
  for (ByteReader in(changes); !in.empty();) {
    const auto kind = static_cast<Kind>(in.Byte());
    const std::string_view key = in.Sized();
    const std::string_view record = in.Sized();
    if (!in.ok() || !visit(kind, key, record)) return false;
  }
  return true;
}

std::optional<LogEntry> LogEntry::Decode(std::string_view bytes, ChangeFilter wanted) {
  const std::optional<EncodedEntry> encoded = EncodedEntry::Split(bytes);
  if (!encoded) return std::nullopt;
  LogEntry entry{.position = encoded->position, .stamp = encoded->stamp, .changes = {}};
  const auto add = [&](Kind kind, std::string_view key, std::string_view record) {
    if (wanted != nullptr && !wanted(kind, Record::IsTombstone(record))) return true;
    std::optional<Record> decoded = Record::Decode(std::string(record));
    if (!decoded) return false;
    entry.changes.push_back({kind, std::string(key), *std::move(decoded)});
    return true;
  };
  if (!ForEachChange(encoded->changes, add)) return std::nullopt;
  return entry;
}

void AppendEntryHeader(std::string& out, const Position& position, Stamp stamp) {
  AppendFixed64(out, stamp);
  AppendFixed64(out, position.origin.node);
  AppendFixed64(out, position.origin.epoch);
  AppendVarint(out, position.sequence);
}

void AppendChange(std::string& out, Kind kind, std::string_view key, std::string_view record) {
  out += static_cast<char>(kind);
  AppendSized(out, key);
  AppendSized(out, record);
}

}  // namespace terse::store
