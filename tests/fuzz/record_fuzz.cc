// libFuzzer target for decoding and merging records, log entries and links.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string>
#include <string_view>

#include "links/stored_link.h"
#include "terse/base/bytes.h"
#include "terse/store/log_entry.h"

namespace terse {
namespace {

using store::LogEntry;
using store::Record;

void Require(bool holds, std::string_view promise) {
  if (holds) return;
  std::cerr << "This does not hold: " << promise << '\n';
  std::abort();
}

// Decode allows padded varints, which no writer makes, so this writes the fields afresh.
Record TakeRecord(ByteReader& in) {
  const Record decoded = Record::Decode(std::string(in.Sized())).value_or(Record());
  Record record;
  for (const store::Field& field : decoded) record.Add(field.tag, field.value, field.stamp);
  Require(Record::Merge(decoded, decoded) == record, "merging with itself changes no field");
  return record;
}

void CheckMerge(const Record& a, const Record& b, const Record& c) {
  const Record ab = Record::Merge(a, b);
  Require(Record::Decode(ab.bytes()) == ab, "a merged record decodes");
  Require(ab == Record::Merge(b, a), "merging is commutative");
  Require(Record::Merge(ab, c) == Record::Merge(a, Record::Merge(b, c)), "merging is associative");
  Require(Record::Merge(ab, a) == ab, "merging is idempotent");
  Require(ab.deleted() == (a.deleted() || b.deleted()), "a delete wins");
}

std::string Encode(const LogEntry& entry) {
  std::string bytes;
  AppendEntryHeader(bytes, entry.position, entry.stamp);
  for (const auto& [kind, key, record] : entry.changes)
    AppendChange(bytes, kind, key, record.bytes());
  return bytes;
}

void CheckEntry(std::string_view bytes) {
  const std::optional<LogEntry> entry = LogEntry::Decode(bytes);
  if (!entry) return;
  Require(store::EncodedEntry::Split(bytes)->stamp == entry->stamp, "an entry has one stamp");
  const std::optional<LogEntry> again = LogEntry::Decode(Encode(*entry));
  Require(again && Encode(*again) == Encode(*entry), "an entry survives encoding");
}

void CheckLink(const Record& record) {
  const links::StoredLink stored(1, record);
  const links::Link link = stored.Decode();
  Require(stored.name() == link.name && stored.chosen() == link.chosen &&
              stored.generation() == link.generation,
          "a link has one identity");
  const Record encoded = EncodeLink(link);
  Require(EncodeLink(links::DecodeLink(1, encoded)) == encoded, "a link survives encoding");

  std::string bytes;
  stored.route().AppendTo(bytes);
  const links::Route route = links::Route::Decode(bytes);
  const links::Content& content = link.content;
  Require(route.location.empty() || route.location == content.destination.location(),
          "a route leads where its link does");
  Require(route.window.starts_at == content.window.starts_at &&
              route.window.expires_at == content.window.expires_at &&
              route.redirect_status == content.redirect_status &&
              route.cache_seconds == content.cache_seconds,
          "a route has its link's options");
  Require(!stored.deleted() || route.location.empty(), "a tombstone leads nowhere");
}

}  // namespace
}  // namespace terse

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  terse::CheckEntry(bytes);
  terse::ByteReader in(bytes);
  const terse::Record a = terse::TakeRecord(in);
  const terse::Record b = terse::TakeRecord(in);
  terse::CheckMerge(a, b, terse::TakeRecord(in));
  terse::CheckLink(terse::Record::Merge(a, b));
  return 0;
}
