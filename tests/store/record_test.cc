// Properties of records, stamps and transactions, on seeded random input.
#include "terse/store/record.h"

#include <map>
#include <random>
#include <string>
#include <vector>

#include <catch2/catch.hpp>

#include "support/store_rig.h"
#include "terse/store/log_entry.h"

namespace terse::store {
namespace {

using namespace std::chrono_literals;
using testing::Must;

// Few stamps and values, so that ties are common.
Record RandomRecord(std::mt19937& random) {
  const bool deleted = random() % 5 == 0;
  Record record = deleted ? Record::Deletion(1 + (random() % 3)) : Record();
  for (const Tag tag : {1U, 7U, 8U, 9U, 200U, UINT32_MAX}) {
    if (random() % 3 == 0 || (deleted && tag >= kFirstContentTag)) continue;
    const std::string value(random() % 3, "a\xff"[random() % 2]);
    record.Add(tag, value, random() % 4);
  }
  return record;
}

TEST_CASE("Merging does not depend on order, grouping or repetition", "[store][record]") {
  std::mt19937 random(1);
  for (int round = 0; round < 3'000; ++round) {
    CAPTURE(round);
    const Record a = RandomRecord(random);
    const Record b = RandomRecord(random);
    const Record c = RandomRecord(random);
    const Record ab = Record::Merge(a, b);
    REQUIRE(ab == Record::Merge(b, a));
    REQUIRE(Record::Merge(ab, c) == Record::Merge(a, Record::Merge(b, c)));
    REQUIRE(Record::Merge(a, a) == a);
    REQUIRE(Record::Merge(ab, b) == ab);
    REQUIRE(ab.deleted() == (a.deleted() || b.deleted()));
    REQUIRE(Record::Decode(ab.bytes()) == ab);
  }
}

TEST_CASE("Each field's latest value wins, whatever its tag", "[store][record]") {
  const Record a = Record().Add(8, "old", 1).Add(9, "new", 4).Add(10, "set").Add(5'000, "unknown");
  const Record b = Record().Add(8, "new", 2).Add(9, "old", 3).Add(10, "", 1).AddNumber(11, 300);
  const Record merged = Record::Merge(a, b);
  CHECK(merged.Get(8) == "new");
  CHECK(merged.Get(9) == "new");
  CHECK(merged.Get(10).empty());
  CHECK(merged.GetNumber(11) == 300);
  CHECK(merged.Get(5'000) == "unknown");
  CHECK(merged.LatestStamp() == 4);
}

TEST_CASE("A delete beats a later edit, and keeps only what the record is", "[store][record]") {
  const Record edited = Record().Add(kFirstContentTag - 1, "name").Add(kFirstContentTag, "url", 9);
  CHECK(Record::Merge(edited, Record::Deletion(2)) ==
        Record::Deletion(2).Add(kFirstContentTag - 1, "name"));
}

TEST_CASE("Damaged records and entries do not decode", "[store][record]") {
  const Record record = Record().Add(8, "text", 7);
  for (size_t size = 1; size < record.bytes().size(); ++size) {
    CHECK_FALSE(Record::Decode(record.bytes().substr(0, size)));
  }
  CHECK_FALSE(Record::Decode(record.bytes() + record.bytes()));
  CHECK_FALSE(Record::Decode(Record::Deletion(1).bytes() + record.bytes()));

  std::string entry;
  AppendEntryHeader(entry, {{1, 2}, 3}, 4);
  const size_t header_size = entry.size();
  AppendChange(entry, testing::kNote, "key", record.bytes());
  CHECK(LogEntry::Decode(entry).value().changes.at(0).record == record);
  for (size_t size = 0; size < entry.size(); ++size) {
    CHECK(LogEntry::Decode(entry.substr(0, size)).has_value() == (size == header_size));
  }
}

TEST_CASE("Stamps rise and keep their slot however the clock jumps", "[store][stamp]") {
  std::mt19937_64 random(GENERATE(1, 2, 3));
  StampClock ours(/*slot=*/3, random());
  StampClock theirs(/*slot=*/12, random());
  Time now = testing::FakeClock().Now();
  Stamp floor = 0;
  for (int round = 0; round < 3'000; ++round) {
    if (random() % 4 == 0) now += Duration(random() % 20'001) - 10s;
    if (random() % 8 == 0) {
      const Stamp seen = theirs.Next(now + Duration(random() % 100));
      ours.Observe(seen);
      floor = std::max(floor, seen);
    }
    const Stamp stamp = ours.Next(now);
    REQUIRE(stamp > floor);
    REQUIRE(stamp % kSlots == 3);
    REQUIRE(TimeOf(stamp) >= now);
    floor = stamp;
  }
  CHECK(TimeOf(ours.Next(now + 24h)) == now + 24h);
}

TEST_CASE("More stamps than fit in a millisecond borrow from the next", "[store][stamp]") {
  const Time now = testing::FakeClock().Now();
  StampClock stamps(/*slot=*/0, /*salt=*/UINT64_MAX);
  CHECK(TimeOf(stamps.Next(now)) == now);
  for (int i = 0; i < 1 << kCounterBits; ++i) stamps.Next(now);
  CHECK(TimeOf(stamps.latest()) == now + 1ms);
}

using Model = std::map<std::string, std::string>;
using Rows = std::vector<std::pair<std::string, std::string>>;

std::string RandomKey(std::mt19937& random, size_t max_size) {
  std::string key(random() % (max_size + 1), '\0');
  for (char& c : key) c = "\0a\xff"[random() % 3];
  return key;
}

// Whether a random Get and a random Scan give what the model does.
bool Agrees(Reader& reader, const Model& model, std::mt19937& random) {
  const std::string prefix = RandomKey(random, 2);
  const std::string from = RandomKey(random, 1);
  const size_t limit = 1 + (random() % 12);
  Rows expected;
  for (const auto& [key, value] : model) {
    if (!key.starts_with(prefix) || key < prefix + from || expected.size() == limit) continue;
    expected.emplace_back(key.substr(prefix.size()), value);
  }
  Rows found;
  reader.Scan(Table::kScans, prefix, from, [&](std::string_view key, std::string_view value) {
    found.emplace_back(key, value);
    return found.size() < limit;
  });
  const std::string key = RandomKey(random, 3);
  const auto value = model.contains(key) ? std::optional(model.at(key)) : std::nullopt;
  return found == expected && reader.Get(Table::kScans, key) == value;
}

TEST_CASE("A transaction reads its own writes over the committed ones", "[store][transaction]") {
  testing::StoreRig rig;
  std::mt19937 random(1);
  Model model;
  const auto change = [&](Transaction& transaction) {
    for (int step = 0; step < 20; ++step) {
      const std::string key = RandomKey(random, 3);
      if (random() % 3 == 0) {
        model.erase(key);
        transaction.Erase(Table::kScans, key);
      } else {
        transaction.Put(Table::kScans, key, model[key] = RandomKey(random, 2));
      }
      if (!Agrees(transaction, model, random)) return Corrupt(StrFormat("at step %d", step));
    }
    return OkStatus();
  };
  for (int round = 0; round < 150; ++round) {
    CAPTURE(round);
    REQUIRE(rig.store().WriteAndWait(change) == OkStatus());
    if (round % 50 == 25) rig.Restart();
    REQUIRE(Must(rig.store().Read([&](Reader& reader) { return Agrees(reader, model, random); })));
  }
}

}  // namespace
}  // namespace terse::store
