// The change log, its followers, and what trimming and compaction purge.
#include <atomic>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include <catch2/catch.hpp>

#include "support/eventually.h"
#include "support/store_rig.h"
#include "terse/store/follower.h"

namespace terse::store {
namespace {

using namespace std::chrono_literals;
using testing::Eventually;
using testing::Hold;
using testing::kNote;
using testing::kNoteText;
using testing::Must;
using testing::StoreRig;
using Keys = std::vector<std::string>;

// A follower that notes the key of every change that it accepts.
class Recorder {
 public:
  explicit Recorder(StoreRig& rig, bool failing = false)
      : failing(failing),
        follower_(rig.store(), "recorder", [this](auto entries) { return Consume(entries); },
                  {.first_retry = 1ms, .longest_retry = 4ms}) {}

  Keys keys() {
    const std::scoped_lock lock(mutex_);
    return keys_;
  }
  bool Sees(const Keys& expected) {
    return Eventually([&] { return keys().size() >= expected.size(); }) && keys() == expected;
  }

  std::atomic<bool> failing;
  std::atomic<int> failures = 0;

 private:
  Status Consume(std::span<const LogEntry> entries) {
    if (failing) return Unavailable(StrFormat("failure %d", ++failures));
    const std::scoped_lock lock(mutex_);
    for (const LogEntry& entry : entries) {
      for (const Change& change : entry.changes) keys_.push_back(change.key);
    }
    return OkStatus();
  }

  std::mutex mutex_;
  Keys keys_;
  Follower follower_;
};

LogIndex Trim(StoreRig& rig) {
  Must(rig.store().TrimLog());
  return Must(rig.store().log_state()).trimmed;
}

Status Apply(StoreRig& rig, Kind kind, std::string_view key, const Record& record) {
  return rig.store().WriteAndWait([&](Transaction& transaction) {
    transaction.Apply(kind, key, record);
    return OkStatus();
  });
}

TEST_CASE("Positions count within an epoch, and each start has a new one", "[store][log]") {
  StoreRig rig;
  Must(rig.Put("a", "1"));
  Must(rig.Put("b", "2"));
  rig.clock.Set(rig.clock.Now() - 24h);
  rig.Restart();
  Must(rig.Put("a", "3"));

  const std::vector<LogEntry> log = rig.ReadLog();
  REQUIRE(log.size() == 3);
  const auto [origin, sequence] = log[0].position;
  CHECK(sequence == 1);
  CHECK(log[1].position == Position{origin, 2});
  CHECK(log[2].position == Position{{origin.node, log[2].position.origin.epoch}, 1});
  CHECK(log[2].position.origin.epoch != origin.epoch);
  CHECK(log[2].stamp > log[1].stamp);
  CHECK(rig.store().IsDurable(log[2].stamp));
  CHECK(rig.Get("a") == "3");
}

TEST_CASE("An entry holds the merged record, and a repeat makes none", "[store][log]") {
  StoreRig rig;
  Must(Apply(rig, kNote, "key", Record().Add(8, "a")));
  Must(Apply(rig, kNote, "key", Record().Add(9, "b", 5)));
  Must(Apply(rig, kNote, "key", Record().Add(9, "b", 5)));
  const std::vector<LogEntry> log = rig.ReadLog();
  REQUIRE(log.size() == 2);
  REQUIRE(log[1].changes.size() == 1);
  CHECK(log[1].changes[0].kind == kNote);
  CHECK(log[1].changes[0].record == Record().Add(8, "a").Add(9, "b", 5));
}

TEST_CASE("An edit wins over a record from a node whose clock is a little ahead", "[store][log]") {
  StoreRig rig;
  const Stamp ahead = StampClock(/*slot=*/1, /*salt=*/0).Next(rig.clock.Now() + kMaxClockLead);
  Must(Apply(rig, kNote, "key", Record().Add(kNoteText, "theirs", ahead)));
  CHECK(rig.ReadLog().back().stamp >= ahead);
  Must(rig.Put("key", "ours"));
  CHECK(rig.Get("key") == "ours");
}

TEST_CASE("A follower gets every entry in order, across restarts", "[store][log][concurrent]") {
  StoreRig rig;
  Keys written;
  {
    Recorder recorder(rig);
    for (int i = 0; i < 200; ++i) {
      Must(rig.Put(written.emplace_back(std::to_string(i)), "text", Ack::kMemory));
    }
    REQUIRE(recorder.Sees(written));
  }
  Must(rig.Put("while away", "text"));
  rig.Restart();
  Recorder recorder(rig);
  Must(rig.Put("when back", "text"));
  CHECK(recorder.Sees({"while away", "when back"}));
}

TEST_CASE("A follower never sees an entry that was not durable", "[store][log][concurrent]") {
  StoreRig rig;
  Recorder recorder(rig, /*failing=*/true);
  Must(rig.Put("durable", "text"));
  REQUIRE(Eventually([&] { return recorder.failures > 0; }));

  Hold hold = rig.disk.HoldSyncs();
  Must(rig.Put("lost", "text", Ack::kMemory));
  const int failures = recorder.failures;
  REQUIRE(Eventually([&] { return recorder.failures > failures + 1; }));  // It has read since.
  recorder.failing = false;
  CHECK(recorder.Sees({"durable"}));

  rig.disk.SetSyncs(testing::Syncs::kFailAndForget);
  hold.Release();
  REQUIRE(Eventually([&] { return !rig.store().health().ok(); }));
  rig.disk.SetSyncs(testing::Syncs::kWork);
  REQUIRE(rig.AwaitRecovery());
  Must(rig.Put("in its place", "text"));
  CHECK(recorder.Sees({"durable", "in its place"}));
}

TEST_CASE("A failing follower waits longer each time", "[store][log][concurrent]") {
  StoreRig rig;
  Must(rig.Put("key", "text"));
  std::vector<std::chrono::steady_clock::time_point> calls;
  std::atomic<bool> done = false;
  {
    const auto consume = [&](std::span<const LogEntry>) {
      calls.push_back(std::chrono::steady_clock::now());
      done = calls.size() == 30;  // Without the limit, these would take days.
      return done ? OkStatus() : Unavailable("not yet");
    };
    const Follower follower(rig.store(), "slow", consume,
                            {.first_retry = 1ms, .longest_retry = 4ms});
    REQUIRE(Eventually([&] { return done.load(); }));
  }
  CHECK(calls[1] - calls[0] >= 1ms);
  CHECK(calls[2] - calls[1] >= 2ms);
  CHECK(calls[29] - calls[2] >= 27 * 4ms);
}

TEST_CASE("Trimming drops only entries past their retention", "[store][log]") {
  StoreRig rig;
  for (int hour = 0; hour < 10; ++hour) {
    Must(rig.Put(std::to_string(hour), "text"));
    rig.clock.Advance(1h);
  }
  rig.clock.Advance(rig.options.log_retention - 10h - 1ms);
  CHECK(Trim(rig) == 0);
  rig.clock.Advance(1ms);
  CHECK(Trim(rig) == 1);
  rig.clock.Advance(6h);
  CHECK(Trim(rig) == 7);

  Must(rig.store().Compact());
  rig.Restart();
  CHECK(rig.Get("0") == "text");
  CHECK(Recorder(rig).Sees({"7", "8", "9"}));
  rig.clock.Advance(100h);
  Must(rig.store().Compact());
  rig.Restart();
  Must(rig.Put("after an empty log", "text"));
  CHECK(rig.store().durable_index() == 11);
  CHECK(Recorder(rig).Sees({"after an empty log"}));
}

TEST_CASE("Trimming stops at a cursor until it moves or is forgotten", "[store][log]") {
  StoreRig rig;
  Must(rig.Put("seen", "text"));
  REQUIRE(Recorder(rig).Sees({"seen"}));
  Must(rig.Put("unseen", "text"));
  rig.clock.Advance(100h);
  rig.Restart();
  Must(rig.store().Compact());
  const LogState log = Must(rig.store().log_state());
  CHECK(log.trimmed == 1);
  REQUIRE(log.cursors.size() == 1);
  CHECK(log.cursors[0].follower == "recorder");
  CHECK(log.cursors[0].index == 1);

  SECTION("moves") { CHECK(Recorder(rig).Sees({"unseen"})); }
  SECTION("forgotten") { Must(Follower::Forget(rig.store(), "recorder")); }
  CHECK(Trim(rig) == 2);
}

TEST_CASE("What was deleted or overwritten leaves the files with its log entry", "[store][log]") {
  StoreRig rig;
  // Random bytes, which compression leaves as they are. "kept" shows that they can be found.
  std::map<std::string, std::string> texts;
  for (const char* key : {"deleted", "edited", "kept"}) {
    std::string& text = texts[key] = std::string(2 * kKiB, '\0');
    rig.entropy.Fill(std::as_writable_bytes(std::span(text)));
    Must(rig.Put(key, text));
  }
  const auto files_hold = [&](const char* key) { return rig.FilesHold(texts[key].substr(99, 24)); };
  SECTION("from memory") {}
  SECTION("from new files") { rig.Restart(); }
  SECTION("from compacted files") { Must(rig.store().Compact()); }
  Must(Apply(rig, kNote, "deleted", Record::Deletion(1)));
  Must(rig.Put("edited", "new"));
  Must(rig.store().Compact());
  CHECK(rig.Get("deleted").empty());
  CHECK(files_hold("deleted"));

  rig.clock.Advance(rig.options.log_retention + 1s);
  Must(rig.store().Compact());
  rig.Close();  // Waits for the files that are being removed in the background.
  CHECK_FALSE(files_hold("deleted"));
  CHECK_FALSE(files_hold("edited"));
  CHECK(files_hold("kept"));
}

TEST_CASE("Compaction drops an expiring record once its time has come", "[store]") {
  StoreRig rig;
  const Record record = Record().AddNumber(kExpiryTag, UnixMillis(rig.clock.Now() + 1h));
  const auto survives = [&](Kind kind) {
    Must(rig.store().Compact());
    return Must(rig.store().Read([&](Reader& r) { return r.GetRecord(kind, "key"); })) == record;
  };
  Must(Apply(rig, Kind::kReceipt, "key", record));
  Must(Apply(rig, kNote, "key", record));
  rig.clock.Advance(1h - 1ms);
  CHECK(survives(Kind::kReceipt));
  rig.clock.Advance(1ms);
  CHECK_FALSE(survives(Kind::kReceipt));
  CHECK(survives(kNote));
}

}  // namespace
}  // namespace terse::store
