// The write queue, and the store on a disk that is slow, full or failing.
#include "terse/store/store.h"

#include <atomic>
#include <string>
#include <thread>
#include <vector>

#include <catch2/catch.hpp>

#include "support/eventually.h"
#include "support/store_rig.h"

namespace terse::store {
namespace {

using Catch::Contains;
using testing::Eventually;
using testing::Hold;
using testing::kNote;
using testing::kNoteText;
using testing::Must;
using testing::Pending;
using testing::StoreRig;
using testing::Syncs;

void Reboot(StoreRig& rig) {
  rig.Close();
  rig.disk.RestorePower();
  Must(rig.Open());
}

TEST_CASE("Writes that gather behind an fsync share the next one", "[store][concurrent]") {
  StoreRig rig;
  const uint64_t before = rig.disk.syncs();
  Hold hold = rig.disk.HoldSyncs();
  std::vector<Pending<Status>> writes;
  writes.push_back(rig.StartPut("first", "text"));
  REQUIRE(Eventually([&] { return hold.caught(); }));
  for (int i = 0; i < 200; ++i) writes.push_back(rig.StartPut(std::to_string(i), "text"));
  // Writes commit in order, so the second of these finds all the others waiting for their fsync.
  Must(rig.Put("marker", "text", Ack::kMemory));
  Must(rig.Put("marker", "again", Ack::kMemory));
  CHECK(std::ranges::none_of(writes, &Pending<Status>::ready));

  hold.Release();
  for (Pending<Status>& write : writes) REQUIRE(write.Await().ok());
  CHECK(rig.disk.syncs() - before >= 2);
  CHECK(rig.disk.syncs() - before <= 3);  // The last marker may have missed the second.
}

TEST_CASE("A write on its own costs one fsync", "[store]") {
  StoreRig rig;
  const uint64_t before = rig.disk.syncs();
  for (int i = 0; i < 10; ++i) Must(rig.Put(std::to_string(i), "text"));
  CHECK(rig.disk.syncs() - before == 10);
}

TEST_CASE("With ack=memory a write is answered before it is durable", "[store][concurrent]") {
  StoreRig rig;
  Hold hold = rig.disk.HoldSyncs();
  REQUIRE(rig.Put("key", "text", Ack::kMemory).ok());
  REQUIRE(Eventually([&] { return hold.caught(); }));
  CHECK(rig.Get("key") == "text");
  CHECK(rig.store().durable_index() == 0);
  CHECK(rig.store().durable_index() == 0);

  SECTION("and a power cut loses it") {
    rig.disk.CutPower();
    hold.Release();
    Reboot(rig);
    CHECK(rig.Get("key").empty());
  }
  SECTION("and becomes durable with no further write") {
    hold.Release();
    REQUIRE(Eventually([&] { return rig.store().durable_index() == 1; }));
    rig.disk.CutPower();
    Reboot(rig);
    CHECK(rig.Get("key") == "text");
  }
}

TEST_CASE("A write that changes nothing waits until what it read is durable", "[store]") {
  StoreRig rig;
  Hold hold = rig.disk.HoldSyncs();
  Must(rig.Put("key", "text", Ack::kMemory));
  Pending<Status> refused;
  rig.store().Write(Ack::kDisk, 0, [](Transaction&) { return Taken("taken"); }, refused.Callback());
  Must(rig.Put("marker", "text", Ack::kMemory));
  Must(rig.Put("marker", "again", Ack::kMemory));
  CHECK_FALSE(refused.ready());
  hold.Release();
  CHECK(refused.Await() == Taken("taken"));
}

TEST_CASE("The queue refuses writes past its bound, until the disk catches up", "[store]") {
  StoreRig rig;
  rig.options.queue_bytes = 100 * kKiB;
  rig.Restart();
  const std::string text(10 * kKiB, 'x');
  Hold hold = rig.disk.HoldSyncs();
  int accepted = 0;
  Status outcome;
  while (accepted < 100 && (outcome = rig.Put(std::to_string(accepted), text, Ack::kMemory)).ok()) {
    ++accepted;
  }
  CHECK(outcome == Unavailable("the write queue is full"));
  CHECK(accepted == 9);
  CHECK(rig.store().queued_bytes() <= rig.options.queue_bytes);
  CHECK(rig.Get(std::to_string(accepted)).empty());

  hold.Release();
  REQUIRE(Eventually([&] { return rig.store().queued_bytes() == 0; }));
  CHECK(rig.Put("larger than the queue", std::string(kMiB, 'x')).ok());
}

TEST_CASE("Closing makes accepted writes durable and refuses later ones", "[store][concurrent]") {
  StoreRig rig;
  std::vector<Pending<Status>> writes;
  writes.reserve(100);
  for (int i = 0; i < 100; ++i)
    writes.push_back(rig.StartPut(std::to_string(i), "t", Ack::kMemory));
  rig.store().Close();
  rig.disk.CutPower();
  for (Pending<Status>& write : writes) REQUIRE(write.Await().ok());
  CHECK(rig.Put("late", "text") == Unavailable("the server is stopping"));
  CHECK(rig.Get("99") == "t");
  Reboot(rig);
  for (int i = 0; i < 100; ++i) REQUIRE(rig.Get(std::to_string(i)) == "t");
}

TEST_CASE("Concurrent read-modify-writes lose no update", "[store][concurrent]") {
  StoreRig rig;
  const auto count = [&rig](Ack ack) {
    const auto add = [](Transaction& transaction) {
      transaction.AddToCounter("visits", 1);
      return OkStatus();
    };
    for (int i = 0; i < 200; ++i) Must(rig.store().WriteAndWait(add, ack));
  };
  {
    const std::jthread one(count, Ack::kDisk);
    const std::jthread two(count, Ack::kMemory);
    const std::jthread three(count, Ack::kMemory);
  }
  CHECK(Must(rig.store().Read([](Reader& reader) { return reader.GetCounter("visits"); })) == 600);
}

TEST_CASE("A disk fault pauses writes, not reads, and they resume in a new epoch",
          "[store][concurrent]") {
  StoreRig rig;
  Must(rig.Put("in a table", "text"));
  rig.Restart();
  Must(rig.Put("in memory", "text"));

  std::string cause = "the disk is full";
  SECTION("full") { rig.disk.Fill(); }
  SECTION("full in the middle of a write") { rig.disk.Fill(20); }
  SECTION("failing syncs") {
    rig.disk.SetSyncs(GENERATE(Syncs::kFail, Syncs::kFailAndForget));
    cause = "the sync failed";
  }
  const Status failed = rig.Put("unknown", "text");
  CHECK(absl::IsUnavailable(failed));
  CHECK_THAT(failed.ToString(), Contains(cause));
  for (const Ack ack : {Ack::kDisk, Ack::kMemory}) {
    rig.clock.Advance(std::chrono::seconds(5));
    CHECK(absl::IsUnavailable(rig.Put("refused", "text", ack)));
  }
  CHECK_FALSE(rig.store().health().ok());
  CHECK(rig.store().durable_index() == 2);
  CHECK(rig.Get("in a table") == "text");
  CHECK(rig.Get("in memory") == "text");

  rig.disk.MakeRoom();
  rig.disk.SetSyncs(Syncs::kWork);
  REQUIRE(rig.AwaitRecovery());
  CHECK(rig.store().health().ok());
  Must(rig.Put("afterwards", "text"));
  rig.disk.CutPower();
  Reboot(rig);
  for (const char* key : {"in a table", "in memory", "afterwards"}) CHECK(rig.Get(key) == "text");
  CHECK(rig.Get("refused").empty());
  const std::vector<LogEntry> log = rig.ReadLog();
  CHECK(log.back().position.sequence == 1);
  CHECK(log.back().position.origin.epoch != log.at(1).position.origin.epoch);
  CHECK(log.back().position.origin.node == log.front().position.origin.node);
}

TEST_CASE("The store recovers with no write to prompt it", "[store]") {
  StoreRig rig;
  rig.disk.Fill();
  REQUIRE_FALSE(rig.Put("key", "text").ok());
  rig.disk.MakeRoom();
  CHECK(Eventually([&] {
    rig.clock.Advance(std::chrono::seconds(1));
    return rig.store().health().ok();
  }));
}

TEST_CASE("A disk that fills during a flush loses nothing", "[store]") {
  StoreRig rig;
  Must(rig.Put("key", "text"));
  rig.disk.Fill(100);
  CHECK_FALSE(rig.store().Compact().ok());
  CHECK(rig.Get("key") == "text");
  rig.disk.MakeRoom();
  REQUIRE(rig.AwaitRecovery());
  CHECK(rig.store().Compact() == OkStatus());
  CHECK(rig.Get("key") == "text");
}

TEST_CASE("The store starts on a full disk, and takes writes once there is room", "[store]") {
  StoreRig rig;
  Must(rig.Put("in a table", "text"));
  rig.Restart();
  Must(rig.Put("in the write-ahead log", "text"));
  rig.disk.Fill();
  rig.Close();
  REQUIRE(rig.Open() == OkStatus());
  CHECK(rig.store().health() == Unavailable("the disk is full"));
  CHECK(rig.Get("in a table") == "text");
  CHECK(rig.Get("in the write-ahead log") == "text");
  CHECK(absl::IsUnavailable(rig.Put("refused", "text")));

  rig.disk.MakeRoom();
  REQUIRE(rig.AwaitRecovery());
  Must(rig.Put("afterwards", "text"));
  CHECK(rig.ReadLog().size() == 3);
}

TEST_CASE("Reads go on while the store fails and reopens", "[store][concurrent]") {
  StoreRig rig;
  Must(rig.Put("key", "text"));
  std::atomic<int> wrong = 0;
  const auto read = [&](const std::stop_token& stop) {
    while (!stop.stop_requested()) wrong += rig.Get("key") == "text" ? 0 : 1;
  };
  const std::jthread reader(read);
  for (int round = 0; round < 3; ++round) {
    rig.disk.Fill();
    REQUIRE_FALSE(rig.Put("other", "text").ok());
    rig.disk.MakeRoom();
    REQUIRE(rig.AwaitRecovery());
  }
  CHECK(wrong == 0);
}

TEST_CASE("Writes stay paused until every cache has dropped what was lost", "[store]") {
  // Its first attempt meets a read error.
  struct Cache final : Indexer {
    void Update(Transaction&, std::string_view, const Record*, const Record&) override {}
    void Reset(Reader& reader) override {
      if (++resets == 1) reader.Fail(Unavailable("the read failed"));
    }
    std::atomic<int> resets = 0;
  } cache;
  StoreRig rig;
  rig.store().Register(kNote, cache);
  rig.disk.SetSyncs(Syncs::kFailAndForget);
  REQUIRE_FALSE(rig.Put("lost", "text").ok());
  rig.disk.SetSyncs(Syncs::kWork);
  REQUIRE(rig.AwaitRecovery());
  CHECK(cache.resets == 2);
}

TEST_CASE("A write that could not read changes nothing", "[store]") {
  StoreRig rig;
  Must(rig.Put("key", "old"));
  rig.Restart();
  rig.disk.FailTableReads(true);
  CHECK_THAT(rig.Put("key", "new").ToString(), Contains("the read failed"));
  CHECK_THROWS_WITH(rig.Get("key"), Contains("the read failed"));
  rig.disk.FailTableReads(false);
  CHECK(rig.Get("key") == "old");
  CHECK(rig.Put("key", "new").ok());
  CHECK(rig.ReadLog().size() == 2);
}

StatusOr<std::string> GetFromMemory(StoreRig& rig, std::string_view key) {
  return rig.store().ReadFromMemory([key](Reader& reader) {
    return std::string(reader.GetRecord(kNote, key).value_or(Record()).Get(kNoteText));
  });
}

TEST_CASE("A read from memory does not take an unopened file for an empty value", "[store]") {
  constexpr int kFiles = 40;  // More than RocksDB opens at the start.
  StoreRig rig;
  for (int file = 0; file < kFiles; ++file) {
    // Files that do not overlap are moved down as they are, so only these add up.
    Must(rig.store().WriteAndWait([file](Transaction& transaction) {
      transaction.Put(Table::kLog, StrFormat("x%02d", file), "text");
      return OkStatus();
    }));
    rig.Restart();
  }
  for (int file = 0; file < kFiles; ++file) {
    CAPTURE(file);
    const auto get = [file](Reader& reader) {
      return reader.Get(Table::kLog, StrFormat("x%02d", file)).value_or("absent");
    };
    REQUIRE(rig.store().ReadFromMemory(get).value_or("text") == "text");
    REQUIRE(Must(rig.store().Read(get)) == "text");
    REQUIRE(Must(rig.store().ReadFromMemory(get)) == "text");
  }
}

TEST_CASE("A read from memory reads no file, even for a part of an index", "[store]") {
  constexpr int kNotes = 2'000;
  const std::string text(4 * kKiB, 'x');
  StoreRig rig;
  for (int note = 0; note < kNotes; ++note) Must(rig.Put(std::to_string(note), text, Ack::kMemory));
  Must(rig.store().Compact());
  rig.options.cache_bytes = GENERATE(0 * kMiB, 8 * kMiB);
  rig.Restart();
  for (int note = 0; note < kNotes; note += 97) {
    CAPTURE(rig.options.cache_bytes, note);
    const uint64_t before = testing::FaultDisk::table_reads_by_this_thread();
    REQUIRE(GetFromMemory(rig, std::to_string(note)).value_or(text) == text);
    REQUIRE(testing::FaultDisk::table_reads_by_this_thread() == before);
    REQUIRE(rig.Get(std::to_string(note)) == text);
  }
}

}  // namespace
}  // namespace terse::store
