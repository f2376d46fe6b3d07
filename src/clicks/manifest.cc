#include "clicks/manifest.h"

#include <array>
#include <utility>

namespace terse::clicks {
namespace {

using store::Table;

constexpr std::string_view kDayPrefix = "clicks/day/";
constexpr std::string_view kGarbagePrefix = "clicks/garbage/";
constexpr std::string_view kRunCounter = "runs";
constexpr std::array kParts = {Part::kTallies, Part::kSketches, Part::kTop, Part::kClicks};

std::string NumberOf(Day day) {
  return Fixed64(std::max<int64_t>(day.time_since_epoch().count(), 0));
}

std::string GarbageKey(RunId run, Part part) {
  return std::string(kGarbagePrefix) + ColumnOf(run, part).prefix;
}

std::string Encode(const DayManifest& day) {
  std::string out = Fixed64(day.newest_link) + Varint(day.summary);
  out += static_cast<char>((day.coarse ? 1 : 0) | (day.archived ? 2 : 0));
  for (const Run& run : day.runs) {
    AppendVarint(out, run.id);
    AppendVarint(out, (2 * QuarterOfDay(run.quarter)) + (run.summarised ? 1 : 0));
    AppendVarint(out, run.first_millisecond);
    AppendVarint(out, run.last_millisecond);
    AppendVarint(out, run.click_bytes);
  }
  return out;
}

DayManifest Decode(store::Reader& reader, Day day, std::string_view bytes) {
  ByteReader in(bytes);
  DayManifest manifest{.day = day, .newest_link = in.Fixed64(), .summary = in.Varint(), .runs = {}};
  const uint8_t flags = in.Byte();
  manifest.coarse = (flags & 1) != 0;
  manifest.archived = (flags & 2) != 0;
  while (!in.empty()) {
    Run& run = manifest.runs.emplace_back();
    run.id = in.Varint();
    const uint64_t place = in.Varint();
    run.quarter = day + Quarters(place / 2);
    run.summarised = place % 2 != 0;
    run.first_millisecond = in.Varint();
    run.last_millisecond = in.Varint();
    run.click_bytes = in.Varint();
  }
  CheckIntact(reader, in);
  return manifest;
}

}  // namespace

Column ColumnOf(RunId run, Part part) {
  return {part == Part::kClicks ? Table::kClicks : Table::kStatistics,
          Fixed64(run) + static_cast<char>(part)};
}

bool HasAny(store::Reader& reader, RunId run, std::span<const LinkId> links) {
  bool any = false;
  Rows rows(reader, ColumnOf(run, Part::kTallies));
  rows.ForEachOf(links, [&any](size_t /*place*/, ByteReader& /*row*/) { any = true; });
  return any;
}

std::vector<DayManifest> ReadDays(store::Reader& reader, std::span<const LinkId> links, Day first,
                                  Day last) {
  const LinkId oldest = links.front() == kAllLinks ? 0 : links.front();
  std::vector<DayManifest> days;
  const auto decode = [&](std::string_view number, std::string_view bytes) {
    const Day day{std::chrono::days(ByteReader(number).Fixed64())};
    if (day > last) return false;
    if (ByteReader(bytes).Fixed64() >= oldest) days.push_back(Decode(reader, day, bytes));
    return true;
  };
  reader.Scan(Table::kMeta, kDayPrefix, NumberOf(first), decode);
  return days;
}

void UpdateDay(store::Transaction& transaction, Day day,
               absl::FunctionRef<void(DayManifest& day)> update) {
  std::string key = std::string(kDayPrefix) + NumberOf(day);
  const std::optional<std::string> stored = transaction.Get(Table::kMeta, key);
  DayManifest manifest =
      stored ? Decode(transaction, day, *stored) : DayManifest{.day = day, .runs = {}};
  update(manifest);
  transaction.Put(Table::kMeta, std::move(key), Encode(manifest));
}

RunId BeginRun(store::Transaction& transaction) {
  transaction.AddToCounter(kRunCounter, 1);
  const RunId run = transaction.GetCounter(kRunCounter);
  Discard(transaction, run);
  return run;
}

void KeepRun(store::Transaction& transaction, RunId run) {
  for (const Part part : kParts) transaction.Erase(Table::kMeta, GarbageKey(run, part));
}

void Discard(store::Transaction& transaction, RunId run, Part part) {
  transaction.Put(Table::kMeta, GarbageKey(run, part), {});
}

void Discard(store::Transaction& transaction, RunId run) {
  for (const Part part : kParts) Discard(transaction, run, part);
}

StatusOr<std::vector<Column>> ListGarbage(store::Store& store) {
  return store.Read([](store::Reader& reader) {
    std::vector<Column> garbage;
    reader.Scan(Table::kMeta, kGarbagePrefix, "", [&](std::string_view key, auto /*value*/) {
      ByteReader in(key);
      const RunId run = in.Fixed64();
      garbage.push_back(ColumnOf(run, static_cast<Part>(in.Byte())));
      return true;
    });
    return garbage;
  });
}

Status EraseGarbage(store::Store& store, const std::vector<Column>& garbage) {
  if (garbage.empty()) return OkStatus();
  for (const Table table : {Table::kClicks, Table::kStatistics}) {
    std::vector<std::string> prefixes;
    for (const Column& column : garbage) {
      if (column.table == table) prefixes.push_back(column.prefix);
    }
    TERSE_TRY(store.ErasePrefixes(table, prefixes));
  }
  return store.WriteAndWait([&garbage](store::Transaction& transaction) {
    for (const Column& column : garbage) {
      transaction.Erase(Table::kMeta, std::string(kGarbagePrefix) + column.prefix);
    }
    return OkStatus();
  });
}

}  // namespace terse::clicks
