// What a real store does with other nodes' entries and snapshots.
#include <map>
#include <random>
#include <string>
#include <vector>

#include <catch2/catch.hpp>

#include "support/shipping.h"
#include "terse/base/bytes.h"
#include "terse/store/derived.h"
#include "terse/store/follower.h"

namespace terse::store {
namespace {

using namespace std::chrono_literals;
using testing::EncodedLog;
using testing::kNote;
using testing::kNoteText;
using testing::Must;
using testing::Replay;
using testing::Ship;
using testing::StoreRig;

struct Node : StoreRig {
  explicit Node(uint8_t slot) {
    options.node = options.slot = slot;
    Restart();
  }

  template <typename Plan>
  void Change(Plan plan) {
    Must(store().WriteAndWait([&plan](Transaction& transaction) {
      plan(transaction);
      return OkStatus();
    }));
  }
  Frontier frontier() { return Must(store().Read(ReadFrontier)); }
  Frontier floor() { return Must(store().Read(ReadFloor)); }
};

// Read a few at a time, as a snapshot does.
std::map<std::string, std::string> EveryRecord(Store& store) {
  std::map<std::string, std::string> records;
  std::string place;
  for (bool finished = false; !finished;) {
    int room = 7;
    finished = Must(store.Read([&](Reader& reader) {
      return reader.ScanEveryRecord(place, [&](Kind kind, auto key, auto record) {
        if (room-- == 0) return false;
        const std::string name = StrFormat("%d %s", static_cast<int>(kind), key);
        REQUIRE(records.emplace(name, record).second);
        return true;
      });
    }));
  }
  return records;
}

TEST_CASE("An entry is applied once, in its origin's order, and is relayed", "[store][replay]") {
  Node a(1);
  Node b(2);
  Node c(3);
  Must(a.Put("key", "first"));
  Must(a.Put("key", "second"));
  const std::vector<std::string> entries = EncodedLog(a.store());

  CHECK_FALSE(Replay(b.store(), {entries[1]}).ok());
  CHECK(b.Get("key").empty());
  Must(Replay(b.store(), {entries[0], entries[0], entries[1]}));
  Ship(a.store(), b.store());
  CHECK(b.ReadLog().size() == 2);

  Ship(b.store(), c.store());
  c.Restart();
  CHECK(c.Get("key") == "second");
  CHECK(c.frontier().Encode() == a.frontier().Encode());
}

TEST_CASE("A damaged entry changes nothing", "[store][replay]") {
  Node a(1);
  Node b(2);
  a.Change([](Transaction& transaction) {
    for (const char* key : {"one", "two"})
      transaction.Apply(kNote, key, Record().Add(kNoteText, key));
  });
  std::string entry = EncodedLog(a.store()).front();
  entry.pop_back();
  CHECK_FALSE(Replay(b.store(), {entry}).ok());
  CHECK(EveryRecord(b.store()).empty());
  CHECK(b.frontier().empty());
}

TEST_CASE("Stores agree after any exchange of large and small batches", "[store][replay]") {
  std::mt19937_64 random(GENERATE(1, 2, 3));
  std::array nodes = {Node(1), Node(2), Node(3)};
  constexpr std::array kKinds = {kNote, kNote, kNote, static_cast<Kind>(0xF0)};
  for (int round = 0; round < 60; ++round) {
    Node& node = nodes.at(random() % nodes.size());
    node.Change([&](Transaction& transaction) {
      const uint64_t spread = 20 + (random() % 400);
      for (uint64_t left = random() % 60; left > 0; --left) {
        const Stamp stamp = transaction.NextStamp();
        Record edit = Record().AddNumber(kExpiryTag, UnixMillis(transaction.now() + 1h));
        edit.Add(kNoteText + (random() % 3), std::to_string(random()), stamp);
        transaction.Apply(kKinds.at(random() % kKinds.size()),
                          std::to_string(1000 + (random() % spread)),
                          random() % 12 == 0 ? Record::Deletion(stamp) : edit);
      }
    });
    if (random() % 3 == 0) Ship(node.store(), nodes.at(random() % nodes.size()).store());
  }
  for (Node& from : nodes) {
    for (Node& to : nodes) Ship(from.store(), to.store());
  }
  const auto records = EveryRecord(nodes[0].store());
  CHECK(records.size() > 300);
  CHECK(EveryRecord(nodes[1].store()) == records);
  CHECK(EveryRecord(nodes[2].store()) == records);
}

TEST_CASE("A clock far ahead does not move another, which can still edit", "[store][replay]") {
  Node wrong(1);
  Node right(2);
  wrong.clock.Set(wrong.clock.Now() + std::chrono::years(3));
  Must(wrong.Put("key", "theirs"));
  Ship(wrong.store(), right.store());
  const Stamp theirs = wrong.ReadLog().back().changes.front().record.LatestStamp();
  CHECK(right.store().IsDurable(theirs));

  right.Change([theirs](Transaction& transaction) {
    transaction.Apply(kNote, "key",
                      Record().Add(kNoteText, "ours", transaction.StampAfter(theirs)));
  });
  CHECK(TimeOf(right.ReadLog().back().stamp) == right.clock.Now());
  Ship(right.store(), wrong.store());
  CHECK(wrong.Get("key") == "ours");
}

TEST_CASE("A held log is trimmed only past its limit, and the floor follows", "[store][replay]") {
  Node node(1);
  node.options.log_held = true;
  node.options.held_log_bytes = 4'500;
  node.Restart();
  for (int i = 0; i < 4; ++i) Must(node.Put(std::to_string(i), std::string(1'000, 'x')));
  const auto trimmed = [&node] {
    node.clock.Advance(25h);
    Must(node.store().TrimLog());
    return node.floor().LastOf(node.store().origin());
  };
  CHECK(trimmed() == 0);
  node.store().HoldLog(1);
  CHECK(trimmed() == 1);
  for (int i = 4; i < 7; ++i) Must(node.Put(std::to_string(i), std::string(1'000, 'x')));
  CHECK(trimmed() == 3);
  CHECK(node.ReadLog().size() == 4);

  // Entries within their retention do not count against the limit.
  for (int i = 7; i < 20; ++i) Must(node.Put(std::to_string(i), std::string(1'000, 'x')));
  Must(node.store().TrimLog());
  CHECK(node.ReadLog().size() == 17);
}

TEST_CASE("A stuck follower stops writes before its log fills the disk", "[store][replay]") {
  Node node(1);
  node.options.held_log_bytes = 1'500;
  node.Restart();
  Must(PlaceCursor(node.store(), "stuck"));
  for (const char* key : {"a", "b"}) Must(node.Put(key, std::string(1'000, 'x')));
  Must(node.store().TrimLog());
  Must(node.Put("c", "text"));
  node.clock.Advance(25h);
  Must(node.store().TrimLog());
  CHECK(node.ReadLog().size() == 3);
  CHECK_THAT(node.Put("d", "text").ToString(), Catch::Contains("\"stuck\""));

  node.Change([](Transaction& transaction) { SaveCursor(transaction, "stuck", 3); });
  Must(node.store().TrimLog());
  CHECK(node.Put("d", "text").ok());
}

TEST_CASE("Marks tell where another node's frontier lies in the log", "[store][replay]") {
  Node node(1);
  std::vector<Frontier> frontiers;
  for (int i = 0; i < 6; ++i) {
    frontiers.push_back(node.frontier());
    Must(node.Put(std::to_string(i), "text"));
    if (i % 2 == 1) Must(node.store().TrimLog());
    if (i == 2) node.Restart();
  }
  for (size_t entries = 0; entries < frontiers.size(); ++entries) {
    const auto find = [&](Reader& reader) { return FindMarkWithin(reader, frontiers[entries]); };
    CHECK(Must(node.store().Read(find)) == entries / 2 * 2);
  }
}

TEST_CASE("Entries that a wrong clock dated years ahead are trimmed too", "[store][replay]") {
  Node node(1);
  const Time now = node.clock.Now();
  node.clock.Set(now + std::chrono::years(3));
  Must(node.Put("key", "text"));
  node.clock.Set(now);
  Must(node.store().TrimLog());
  CHECK(node.ReadLog().empty());
}

TEST_CASE("A moment stays as it was, until the store is reopened", "[store][replay]") {
  Node node(1);
  Must(node.Put("key", "before"));
  const std::unique_ptr<Moment> moment = Must(node.store().Pin());
  Must(node.Put("key", "after"));
  Must(node.store().Compact());
  std::string text;
  const auto read = [&text](Reader& reader) {
    text = reader.GetRecord(kNote, "key").value_or(Record()).Get(kNoteText);
  };
  Must(moment->Read(read));
  CHECK(text == "before");

  node.disk.Fill();
  CHECK_FALSE(node.Put("key", "lost").ok());
  node.disk.MakeRoom();
  REQUIRE(node.AwaitRecovery());
  CHECK_FALSE(moment->Read(read).ok());
}

TEST_CASE("Only a whole staged copy replaces derived state", "[store][replay]") {
  const Derived derived{.follower = "sums",
                        .spaces = {{Table::kMeta, "sums/"}, {Table::kStatistics, ""}},
                        .localise = [](Table, std::string_view, std::string_view value) {
                          return std::optional<std::string>(value);
                        }};
  Node node(1);
  const auto get = [&node](Table table, const std::string& key) {
    return Must(node.store().Read([&](Reader& reader) { return reader.Get(table, key); }));
  };
  Must(node.Put("note", "text"));
  node.Change([](Transaction& transaction) {
    transaction.Put(Table::kMeta, "sums/old", "1");
    transaction.Put(Table::kStatistics, Fixed64(9'999), "1");
    SaveCursor(transaction, "sums", 1);
    Stage(transaction, BeginStaging(transaction), Table::kMeta, "sums/abandoned", "2");
  });
  Must(Adopt(node.store(), derived));
  CHECK(get(Table::kMeta, "sums/old") == "1");

  const std::string page(100 * kKiB, 'x');
  node.Change([&page](Transaction& transaction) {
    const uint64_t copy = BeginStaging(transaction);
    for (int i = 0; i < 30; ++i) Stage(transaction, copy, Table::kStatistics, Fixed64(i), page);
    FinishStaging(transaction);
  });
  // It is stopped after its first step, and goes on after a restart.
  static std::stop_source stop;
  stop = {};
  Derived stopping = derived;
  stopping.localise = [](Table, std::string_view, std::string_view value) {
    stop.request_stop();
    return std::optional<std::string>(value);
  };
  CHECK_FALSE(Adopt(node.store(), stopping, stop.get_token()).ok());
  node.Restart();
  Must(Adopt(node.store(), derived));
  CHECK_FALSE(get(Table::kMeta, "sums/old"));
  CHECK_FALSE(get(Table::kMeta, "sums/abandoned"));
  CHECK_FALSE(get(Table::kStatistics, Fixed64(9'999)));
  for (int i = 0; i < 30; ++i) CHECK((get(Table::kStatistics, Fixed64(i)) == page));
  CHECK(Must(node.store().Read([](Reader& reader) { return ReadCursor(reader, "sums"); })) == 0);
  CHECK_FALSE(Must(node.store().Read(AwaitsAdoption)));
  CHECK(node.Get("note") == "text");
}

}  // namespace
}  // namespace terse::store
