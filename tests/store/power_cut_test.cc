// Cuts the power under concurrent writers, and checks what they were told against what is left.
#include <array>
#include <atomic>
#include <map>
#include <random>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include <catch2/catch.hpp>

#include "support/eventually.h"
#include "support/store_links.h"

namespace terse::store {
namespace {

using links::Link;
using testing::LinkRig;
using testing::Must;
using Violations = std::vector<std::string>;

// Owns some names, and knows for each what it may lead to. An empty URL stands for no link.
class Client {
 public:
  Client(int number, uint64_t seed) : number_(number), random_((seed * 16) + number) {}

  void WriteUntilFailure(LinkRig& rig) {
    while (random_() % 3 == 0 ? CreateCode(rig) : ChangeAlias(rig)) {
    }
  }

  // Settles the writes whose outcome was unknown.
  void Check(LinkRig& rig, Violations& violations) {
    for (auto& [name, urls] : allowed_) {
      const std::string found = rig.Visit(name);
      if (!urls.contains(found)) violations.push_back(StrFormat("%s leads to '%s'", name, found));
      urls = {found};
    }
  }

  int acknowledged() const { return acknowledged_; }

 private:
  links::NewLink NextLink() {
    links::NewLink link = LinkRig::To(StrFormat("https://example.com/%d/%d", number_, ++serial_));
    link.content.tags.emplace(1, random_() % 2 == 0 ? "even" : "odd");
    link.content.description = std::string(random_() % 6'000, 'd');  // Fills write buffers.
    return link;
  }

  bool CreateCode(LinkRig& rig) {
    const Ack ack = random_() % 2 == 0 ? Ack::kDisk : Ack::kMemory;
    const StatusOr<Link> link = rig.Create(NextLink(), ack);
    if (!link.ok()) return false;
    allowed_[link->name] = {link->content.destination.url};
    if (ack == Ack::kMemory) allowed_[link->name].insert("");
    return true;
  }

  bool ChangeAlias(LinkRig& rig) {
    links::NewLink link = NextLink();
    const std::string name = link.alias.emplace(StrFormat("c%d-%d", number_, random_() % 12));
    std::set<std::string>& urls =
        allowed_.try_emplace(name, std::set<std::string>{""}).first->second;
    std::string url = *link.content.url;
    Status outcome;
    if (urls.contains("")) {
      outcome = rig.Create(link).status();
    } else if (random_() % 3 == 0) {
      url.clear();
      outcome = rig.Delete(name);
    } else {
      outcome = rig.Edit(name, link.content).status();
    }
    if (outcome.ok()) urls.clear();
    urls.insert(url);
    acknowledged_ += outcome.ok() ? 1 : 0;
    return outcome.ok();
  }

  int number_;
  std::mt19937_64 random_;
  int serial_ = 0;
  int acknowledged_ = 0;
  std::map<std::string, std::set<std::string>> allowed_;
};

std::map<std::string, Record> LiveRecords(LinkRig& rig) {
  std::map<std::string, Record> records;
  Must(rig.storage.store().Read([&](Reader& reader) {
    reader.ScanRecords(Kind::kLink, "", [&](std::string_view key, const Record& record) {
      return records.emplace(key, record).second;
    });
  }));
  return records;
}

void CheckLog(LinkRig& rig, Violations& violations) {
  std::map<std::string, Record> replayed;
  std::map<uint64_t, uint64_t> sequences;  // By epoch.
  Stamp previous = 0;
  for (const LogEntry& entry : rig.storage.ReadLog()) {
    if (entry.position.sequence != ++sequences[entry.position.origin.epoch]) {
      violations.emplace_back("an epoch has a gap or a repeat");
    }
    if (entry.stamp <= std::exchange(previous, entry.stamp)) violations.emplace_back("stamps fall");
    for (const Change& change : entry.changes) replayed[change.key] = change.record;
  }
  Must(rig.storage.store().Read([&](Reader& reader) {
    std::erase_if(replayed, [&](const auto& entry) {
      return entry.second.deleted() && reader.GetRecord(Kind::kLink, entry.first) == entry.second;
    });
  }));
  if (replayed != LiveRecords(rig)) violations.emplace_back("the log and the records differ");
}

void CheckIndexes(LinkRig& rig, Violations& violations) {
  const size_t live = LiveRecords(rig).size();
  const std::vector<Link> listed = rig.List();
  if (listed.size() != live) violations.emplace_back("the list and the records differ");
  if (Must(rig.service().Count()) != live) violations.emplace_back("the count is wrong");
  if (rig.List("even").size() + rig.List("odd").size() != live) {
    violations.emplace_back("the tags and the records differ");
  }
  for (const Link& link : listed) {
    if (rig.service().Get(link.name).value_or(Link()).id != link.id) {
      violations.push_back(link.name + " is listed, but not found by name");
    }
  }
}

class Trial {
 public:
  explicit Trial(uint64_t seed) : random_(seed), clients_{{{0, seed}, {1, seed}, {2, seed}}} {
    rig.storage.options.write_buffer_bytes = 512 * kKiB;
    rig.Restart();
  }

  void WriteUntilCut(uint64_t changes) {
    rig.storage.disk.CutPowerAfter(changes);
    WriteUntilFailure();
  }

  void WriteUntilFailure() {
    std::vector<std::jthread> threads;
    threads.reserve(clients_.size());
    for (Client& client : clients_) threads.emplace_back([&] { client.WriteUntilFailure(rig); });
  }

  void Reboot() {
    rig.storage.disk.CutPower();
    rig.Close();
    rig.storage.disk.RestorePower(random_() % 3 == 0 ? 0 : random_());
  }

  Violations Check() {
    Violations violations;
    for (Client& client : clients_) client.Check(rig, violations);
    CheckLog(rig, violations);
    CheckIndexes(rig, violations);
    return violations;
  }

  uint64_t Below(uint64_t bound) { return random_() % bound; }
  int acknowledged() const { return clients_[0].acknowledged(); }

  LinkRig rig;

 private:
  std::mt19937_64 random_;
  std::array<Client, 3> clients_;
};

TEST_CASE("No acknowledged write is lost or wrong after a power cut", "[store][concurrent]") {
  const int seed = GENERATE(range(1, 9));
  Trial trial(seed);
  for (int cut = 0; cut < 4; ++cut) {
    CAPTURE(seed, cut);
    trial.WriteUntilCut(20 + trial.Below(300));
    REQUIRE_FALSE(trial.rig.storage.disk.powered());
    trial.Reboot();
    if (trial.Below(2) == 0) {  // And again, while the store recovers from the first.
      trial.rig.storage.disk.CutPowerAfter(trial.Below(60));
      trial.rig.Open().IgnoreError();
      trial.Reboot();
    }
    REQUIRE(trial.rig.Open() == OkStatus());
    REQUIRE_THAT(trial.Check(), Catch::Equals(Violations()));
  }
  CHECK(trial.acknowledged() > 0);
}

TEST_CASE("No acknowledged write is lost when the disk fails under load", "[store][concurrent]") {
  const int seed = GENERATE(range(1, 5));
  Trial trial(seed);
  testing::FaultDisk& disk = trial.rig.storage.disk;
  for (int fault = 0; fault < 8; ++fault) {
    CAPTURE(seed, fault);
    const uint64_t amount = trial.Below(40);
    {
      const std::jthread load([&trial] { trial.WriteUntilFailure(); });
      for (const uint64_t last = disk.syncs() + amount; disk.syncs() < last;) {
        std::this_thread::yield();
      }
      fault % 2 == 0 ? disk.Fill(amount * 1'000) : disk.SetSyncs(testing::Syncs::kFailAndForget);
    }
    disk.MakeRoom();
    disk.SetSyncs(testing::Syncs::kWork);
    REQUIRE(trial.rig.storage.AwaitRecovery());
    REQUIRE_THAT(trial.Check(), Catch::Equals(Violations()));
  }
  trial.Reboot();
  REQUIRE(trial.rig.Open() == OkStatus());
  CHECK_THAT(trial.Check(), Catch::Equals(Violations()));
}

TEST_CASE("The disk may fail just as the write-ahead log changes files", "[store]") {
  const bool power_cut = GENERATE(false, true);
  testing::StoreRig rig;
  rig.options.write_buffer_bytes = 4 * kMiB;
  rig.Restart();
  {
    // Fills the write buffers of two tables, so that the next write starts a new file.
    testing::Hold hold = rig.disk.HoldSyncs();
    Must(rig.Put("first", std::string(1'100 * kKiB, 'x'), Ack::kMemory));
    REQUIRE(testing::Eventually([&] { return hold.caught(); }));
    if (power_cut) rig.disk.CutPower();
    rig.disk.SetSyncs(testing::Syncs::kFailAndForget);
    std::atomic<bool> planned = false;
    const auto second = [&planned](Transaction& transaction) {
      transaction.Apply(testing::kNote, "second", Record().Add(testing::kNoteText, "text"));
      planned = true;
      return OkStatus();
    };
    testing::Pending<Status> stored;
    rig.store().Write(Ack::kDisk, 0, second, stored.Callback());
    REQUIRE(testing::Eventually([&] { return planned.load(); }));
    hold.Release();
    CHECK_FALSE(stored.Await().ok());
  }
  rig.Close();
  if (power_cut) rig.disk.RestorePower();
  rig.disk.SetSyncs(testing::Syncs::kWork);
  Must(rig.Open());
  CHECK(rig.Get("first").empty());
  CHECK(rig.Get("second").empty());
  CHECK(rig.ReadLog().empty());
}

TEST_CASE("A power cut during a compaction loses nothing", "[store]") {
  Trial trial(1);
  for (uint64_t changes = 0; changes < 40; changes += 5) {
    CAPTURE(changes);
    trial.WriteUntilCut(20);
    trial.Reboot();
    Must(trial.rig.Open());
    trial.rig.storage.disk.CutPowerAfter(changes);
    trial.rig.storage.store().Compact().IgnoreError();
    trial.Reboot();
    REQUIRE(trial.rig.Open() == OkStatus());
    REQUIRE_THAT(trial.Check(), Catch::Equals(Violations()));
  }
}

TEST_CASE("The checker catches an fsync that does nothing", "[store]") {
  Trial trial(1);
  trial.rig.storage.disk.SetSyncs(testing::Syncs::kDoNothing);
  trial.WriteUntilCut(16);  // Too few for a flush, which would leave no store to check.
  trial.rig.Close();
  trial.rig.storage.disk.RestorePower();
  trial.rig.storage.disk.SetSyncs(testing::Syncs::kWork);
  Must(trial.rig.Open());
  CHECK_FALSE(trial.Check().empty());
}

TEST_CASE("The checker catches indexes that differ from the records", "[store]") {
  Trial trial(1);
  links::NewLink link = LinkRig::To("https://example.com/");
  link.content.tags.emplace(1, "odd");
  Must(trial.rig.Create(link));
  REQUIRE_THAT(trial.Check(), Catch::Equals(Violations()));
  Must(trial.rig.storage.store().WriteAndWait([](Transaction& transaction) {
    std::vector<std::string> keys;
    transaction.Scan(Table::kScans, "", "", [&](std::string_view key, std::string_view) {
      keys.emplace_back(key);
      return true;
    });
    for (const std::string& key : keys) transaction.Erase(Table::kScans, key);
    return OkStatus();
  }));
  CHECK_THAT(trial.Check(), Catch::VectorContains<std::string>("the tags and the records differ"));
}

TEST_CASE("A power cut during the first start leaves a store that opens", "[store]") {
  testing::StoreRig rig;
  for (uint64_t changes = 0; changes < 70; changes += 3) {
    CAPTURE(changes);
    rig.Close();
    rig.options.path = rig.directory / std::to_string(changes);
    rig.disk.CutPowerAfter(changes);
    rig.Open().IgnoreError();
    rig.Close();
    rig.disk.RestorePower(changes);
    REQUIRE(rig.Open() == OkStatus());
    CHECK(rig.Put("key", "text") == OkStatus());
  }
}

}  // namespace
}  // namespace terse::store
