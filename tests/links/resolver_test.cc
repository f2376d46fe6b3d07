// From a name to its route: through the hot map, the disk, and the warmer.
#include "terse/links/resolver.h"

#include <atomic>
#include <string>
#include <thread>
#include <vector>

#include <catch2/catch.hpp>

#include "support/eventually.h"
#include "support/store_links.h"
#include "terse/base/files.h"
#include "terse/base/text.h"
#include "terse/links/warmer.h"

#ifdef __has_feature
#if __has_feature(address_sanitizer)
#include <sanitizer/allocator_interface.h>
#define TERSE_SEES_ALLOCATIONS
#endif
#endif

namespace terse::links {
namespace {

using testing::Eventually;
using testing::FaultDisk;
using testing::Hold;
using testing::LinkRig;
using testing::Must;
using testing::Pending;

constexpr const char* kOld = "https://example.com/old";
constexpr const char* kNew = "https://example.com/new";

std::string NameOf(int number) { return "link" + std::to_string(number); }

// Leaves them on the disk only.
void CreateCold(LinkRig& rig, int count) {
  std::vector<NewLink> links;
  links.reserve(count);
  for (int number = 0; number < count; ++number) links.push_back(LinkRig::To(kOld, NameOf(number)));
  rig.CreateAll(links);
  rig.Restart();
}

TEST_CASE("A route is the same from the store and from the hot map", "[links][resolver]") {
  LinkRig rig;
  NewLink request = LinkRig::To("https://bücher.example/größe", "a");
  request.content.starts_at = FromUnixMillis(0);
  request.content.expires_at = FromUnixMillis(2'000'000'000'001);
  request.content.redirect_status = 308;
  request.content.cache_seconds = 0;
  const Link link = Must(rig.Create(request));
  Resolver::Lookup lookup(rig.resolver());
  for (const uint64_t hits : {0, 1}) {
    REQUIRE(lookup.Find("a", [&](const Route& route) {
      CHECK(route.id == link.id);
      CHECK(route.location == "https://xn--bcher-kva.example/gr%C3%B6%C3%9Fe");
      CHECK(route.window.starts_at == FromUnixMillis(0));
      CHECK(route.window.expires_at == FromUnixMillis(2'000'000'000'001));
      CHECK(route.redirect_status == 308);
      CHECK(route.cache_seconds == 0U);
    }));
    CHECK(rig.hot_map().statistics().hits == hits);
  }
}

TEST_CASE("Concurrent misses for one name share one read", "[links][resolver][concurrent]") {
  LinkRig rig;
  rig.hot_map_bytes = rig.storage.options.cache_bytes = 0;  // So that no cache hides a second.
  CreateCold(rig, 1);
  FaultDisk& disk = rig.storage.disk;
  const uint64_t start = disk.table_reads();
  Must(rig.StartLoad("link0").Await());
  const uint64_t reads_of_one = disk.table_reads() - start;

  Hold hold = disk.HoldTableRead();
  std::vector<Pending<StatusOr<std::string>>> loads(50);
  for (auto& load : loads) load = rig.StartLoad("link0");
  REQUIRE(Eventually([&] { return hold.caught(); }));
  hold.Release();
  for (auto& load : loads) REQUIRE(Must(load.Await()) == kOld);
  CHECK(disk.table_reads() - start <= 2 * reads_of_one);
}

TEST_CASE("A read in flight never brings back the old value", "[links][resolver][concurrent]") {
  const std::string expected = GENERATE(as<std::string>(), kNew, "");
  const bool visit_meanwhile = GENERATE(false, true);
  int saw_old = 0;
  for (uint64_t skip = 0;; ++skip) {  // Holds each read of a cold visit in turn.
    CAPTURE(expected, visit_meanwhile, skip);
    LinkRig rig;
    CreateCold(rig, 1);
    Hold hold = rig.storage.disk.HoldTableRead(skip);
    auto early = rig.StartLoad("LINK0");
    REQUIRE(Eventually([&] { return hold.caught() || early.ready(); }));
    if (!hold.caught()) break;

    Must(expected.empty() ? rig.Delete("link0") : rig.Repoint("link0", kNew).status());
    if (visit_meanwhile) {
      auto late = rig.StartLoad("LINK0");
      REQUIRE(Eventually([&] { return late.ready(); }));
      CHECK(Must(late.Await()) == expected);
    }
    hold.Release();
    saw_old += Must(early.Await()) == kOld ? 1 : 0;
    CHECK(rig.Visit("LINK0") == expected);
  }
  CHECK(saw_old > 0);
}

TEST_CASE("No visit after an edit's answer gets an older value", "[links][resolver][concurrent]") {
  LinkRig rig;
  const auto url_of = [](int version) { return StrFormat("https://example.com/%06d", version); };
  Must(rig.Create(LinkRig::To(url_of(0), "Menu")));
  std::atomic<int> answered = 0;
  std::atomic<int> stale = 0;
  const auto visit = [&](const std::stop_token& stop, const char* spelling) {
    while (!stop.stop_requested()) {
      const std::string oldest = url_of(answered);
      stale += rig.Visit(spelling) < oldest ? 1 : 0;
      std::this_thread::yield();
    }
  };
  {
    const std::jthread one(visit, "menu");
    const std::jthread two(visit, "MENU");
    for (int version = 1; version <= 200 || rig.hot_map().statistics().hits < 200; ++version) {
      Must(rig.Repoint("Menu", url_of(version)));
      answered = version;
    }
  }
  CHECK(stale == 0);
}

TEST_CASE("Redirects go on through a failed sync, and forget what it lost", "[links][resolver]") {
  LinkRig rig;
  FaultDisk& disk = rig.storage.disk;
  CreateCold(rig, 2);
  Hold hold = disk.HoldSyncs();
  Pending<StatusOr<Link>> edit;
  rig.service().Edit({"link0", {}}, LinkRig::To(kNew).content, edit.Callback());
  const std::string lost = Must(rig.Create(LinkRig::To(kNew), store::Ack::kMemory)).name;
  REQUIRE(rig.Visit(lost) == kNew);
  REQUIRE(rig.Visit("link0") == kNew);
  REQUIRE(rig.hot_map().statistics().entries == 2);

  disk.SetSyncs(testing::Syncs::kFailAndForget);
  hold.Release();
  CHECK(absl::IsUnavailable(edit.Await().status()));
  CHECK(rig.Visit("link1") == kOld);
  disk.SetSyncs(testing::Syncs::kWork);
  REQUIRE(rig.storage.AwaitRecovery());
  CHECK(rig.Visit(lost).empty());
  CHECK(rig.Visit("link0") == kOld);
  CHECK(Must(rig.service().Count()) == 2);
}

TEST_CASE("A read that fails is an error, not an unknown name", "[links][resolver]") {
  LinkRig rig;
  CreateCold(rig, 1);
  rig.storage.disk.FailTableReads(true);
  CHECK(absl::IsUnavailable(rig.StartLoad("link0").Await().status()));
  rig.storage.disk.FailTableReads(false);
  CHECK(rig.Visit("link0") == kOld);
  rig.readers().Stop();
  CHECK(absl::IsUnavailable(rig.StartLoad("link0").Await().status()));
}

TEST_CASE("Unknown names cost almost no reads and no room", "[links][resolver]") {
  LinkRig rig;
  CreateCold(rig, 20'000);
  const auto reads_for_unknown = [&rig](char suffix) {
    const uint64_t before = FaultDisk::table_reads_by_this_thread();
    for (int number = 0; number < 20'000; number += 20) {
      Must(rig.resolver().Warm(NameOf(number) + suffix));
    }
    return FaultDisk::table_reads_by_this_thread() - before;
  };
  CHECK(reads_for_unknown('x') < 40);
  CHECK(reads_for_unknown('y') < 25);
  CHECK(rig.hot_map().statistics().entries == 0);
}

TEST_CASE("Find gives the right route or none, and never reads a file", "[links][resolver]") {
  LinkRig rig;
  rig.storage.options.cache_bytes = GENERATE(0 * kMiB, 8 * kMiB);
  CreateCold(rig, 5'000);
  Resolver::Lookup lookup(rig.resolver());
  const uint64_t before = FaultDisk::table_reads_by_this_thread();
  int deferred = 0;
  for (int number = 0; number < 6'000; number += 61) {
    CAPTURE(number);
    const std::string_view expected = number < 5'000 ? kOld : "";
    const auto check = [&](const Route& route) { CHECK(route.location == expected); };
    if (lookup.Find(NameOf(number), check)) continue;
    ++deferred;
    CHECK(Must(rig.StartLoad(NameOf(number)).Await()) == expected);
  }
  CHECK(deferred > 0);
  CHECK(FaultDisk::table_reads_by_this_thread() == before);
}

#ifdef TERSE_SEES_ALLOCATIONS
TEST_CASE("A hot Find allocates nothing", "[links][resolver]") {
  static thread_local uint64_t allocations = 0;
  __sanitizer_install_malloc_and_free_hooks([](const volatile void*, size_t) { ++allocations; },
                                            [](const volatile void*) {});
  LinkRig rig;
  Resolver::Lookup lookup(rig.resolver());
  const auto allocations_of_find = [&lookup](std::string_view name) {
    const uint64_t before = allocations;
    lookup.Find(name, [](const Route&) {});
    return allocations - before;
  };
  for (const char* name : {"a-name-too-long-for-a-small-string", "Größe-und-Länge-der-메뉴-🎈"}) {
    Must(rig.Create(LinkRig::To(kOld, name)));
    CHECK(allocations_of_find(name) > 0);
    CHECK(allocations_of_find(name) == 0);
  }
}
#endif

// Runs a warmer until it has warmed, and returns what it then saves.
std::string WarmAndSave(LinkRig& rig, const std::string& path) {
  {
    const Warmer warmer(path, rig.hot_map(), rig.resolver());
    while (warmer.warming()) std::this_thread::yield();  // To stop it at the earliest moment.
  }
  return Must(ReadFile(path, kMiB));
}

TEST_CASE("What was hot is hot again after a restart", "[links][warmer][concurrent]") {
  LinkRig rig;
  const std::string path = rig.storage.directory / "hot.names";
  CreateCold(rig, 4);
  for (const char* name : {"link0", "LINK1", "LINK1", "LINK1", "link2", "link2"}) rig.Visit(name);
  CHECK(WarmAndSave(rig, path) == "LINK1\nlink2\nlink0\n");

  Must(rig.Repoint("link0", kNew));
  Must(rig.Delete("link2"));
  rig.Restart();
  WarmAndSave(rig, path);
  CHECK(rig.Visit("link0") == kNew);
  CHECK(rig.Visit("LINK1") == kOld);
  CHECK(rig.Visit("link2").empty());
  CHECK(rig.hot_map().statistics().misses == 0);
}

TEST_CASE("The warmer skips damage, and keeps the first names", "[links][warmer][concurrent]") {
  LinkRig rig;
  rig.hot_map_bytes = 16 * kKiB;
  CreateCold(rig, 1'000);
  std::string names = "\n\xff\xfe\nunknown\n" + std::string(100'000, 'x') + '\n';
  for (int number = 0; number < 1'000; ++number) names += NameOf(number) + '\n';
  const std::string path = rig.storage.directory / "hot.names";
  Must(ReplaceFile(path, names));
  const std::string saved = WarmAndSave(rig, path);
  CHECK(Split(saved, '\n').size() < 500);
  for (int number = 0; number < 20; ++number) CHECK(rig.Visit(NameOf(number)) == kOld);
  CHECK(rig.hot_map().statistics().misses <=
        2);  // A first miss can pass for a second, by its hash.
}

}  // namespace
}  // namespace terse::links
