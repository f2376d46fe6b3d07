#include "terse/links/hot_map.h"

#include <array>
#include <atomic>
#include <optional>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include <catch2/catch.hpp>

#include "terse/base/random.h"
#include "terse/base/units.h"

namespace terse::links {
namespace {

// HotMap::HashOf differs from run to run.
uint64_t HashOf(std::string_view key) { return KeyedHash({}, key); }

// Uses a map as the resolver does.
class Visitor {
 public:
  explicit Visitor(HotMap& map, size_t value_bytes = 100)
      : map_(map), reader_(map), value_(value_bytes, 'v') {}

  std::optional<std::string> Find(uint64_t hash, std::string_view key) {
    std::optional<std::string> found;
    reader_.Find(hash, key, [&](std::string_view value) { found = value; });
    return found;
  }

  // Whether it was a hit.
  bool Visit(char set, size_t number) {
    const std::string key = set + std::to_string(number);
    const uint64_t hash = HashOf(key);
    if (reader_.Find(hash, key, [](std::string_view) {})) return true;
    map_.Offer(hash, map_.TicketFor(hash), key, value_);
    return false;
  }

  // The share of hits.
  double VisitAll(char set, size_t count) {
    double hits = 0;
    for (size_t number = 0; number < count; ++number) hits += Visit(set, number) ? 1 : 0;
    return hits / static_cast<double>(count);
  }

 private:
  HotMap& map_;
  HotMap::Reader reader_;
  std::string value_;
};

TEST_CASE("Keys that share a hash are found apart and invalidated together", "[links][hot]") {
  HotMap map(kMiB);
  Visitor visitor(map);
  const uint64_t hash = HashOf("menu");
  map.Offer(hash, map.TicketFor(hash), "menu", "lower");
  map.Offer(hash, map.TicketFor(hash), "MENU", "");
  visitor.Visit('k', 1);
  CHECK(visitor.Find(hash, "menu") == "lower");
  CHECK(visitor.Find(hash, "MENU") == "");
  CHECK_FALSE(visitor.Find(hash, "Menu"));

  map.Invalidate(hash);
  CHECK_FALSE(visitor.Find(hash, "menu"));
  CHECK_FALSE(visitor.Find(hash, "MENU"));
  CHECK(visitor.Visit('k', 1));
  CHECK(map.statistics().entries == 1);
  CHECK(map.statistics().hits == 3);
  CHECK(map.statistics().misses == 4);
}

TEST_CASE("A value read before an invalidation is not admitted after it", "[links][hot]") {
  HotMap map(kMiB);
  Visitor visitor(map);
  const uint64_t hash = HashOf("key");
  const HotMap::Ticket ticket = map.TicketFor(hash);
  SECTION("of its key") { map.Invalidate(hash); }
  SECTION("of everything") { map.Clear(); }
  map.Offer(hash, ticket, "key", "old");
  CHECK_FALSE(visitor.Find(hash, "key"));
  map.Offer(hash, map.TicketFor(hash), "key", "new");
  CHECK(visitor.Find(hash, "key") == "new");
}

TEST_CASE("The hot map never exceeds its budget", "[links][hot]") {
  const uint64_t budget = GENERATE(0 * kKiB, 1 * kKiB, 10 * kKiB, 256 * kKiB);
  HotMap map(budget);
  const uint64_t empty_bytes = map.statistics().bytes;
  std::mt19937 random(1);
  uint64_t most = 0;
  for (int step = 0; step < 10'000; ++step) {
    const size_t number = random() % 3'000;
    Visitor visitor(map, random() % (random() % 50 == 0 ? 70'000 : 400));
    for (auto visits = random() % 4; visits > 0; --visits) visitor.Visit('k', number);
    most = std::max(most, map.statistics().bytes);
  }
  CHECK(most <= budget);
  CHECK(most >= budget * 9 / 10);
  map.Clear();
  CHECK(map.statistics().entries == 0);
  CHECK(map.statistics().bytes == empty_bytes);
}

TEST_CASE("A hot link costs at most 64 bytes more than its URL", "[links][hot]") {
  HotMap map(kMiB);
  Visitor(map, /*value_bytes=*/100 + 9).VisitAll('k', 20'000);  // A route adds 9 bytes.
  CHECK(map.nearly_full());
  CHECK(kMiB / map.statistics().entries <= 100 + 64);
}

// Short values fill the table first, and long ones the budget.
TEST_CASE("A scan does not flush the popular entries", "[links][hot]") {
  const size_t value_bytes = GENERATE(20, 100, 400);
  const int repeats = GENERATE(1, 2, 3, 10);
  CAPTURE(value_bytes, repeats);
  constexpr size_t kPopular = 300;
  HotMap map(256 * kKiB);
  Visitor visitor(map, value_bytes);
  for (int pass = 0; pass < 4; ++pass) visitor.VisitAll('p', kPopular);

  // Keys that are used again and again look popular, so such a scan is only half of the traffic.
  for (size_t number = 0, visits = 0; number < 10'000; ++number) {
    for (int i = 0; i < repeats; ++i) {
      visitor.Visit('s', number);
      if (repeats > 2) visitor.Visit('p', visits++ % kPopular);
    }
  }
  CHECK(visitor.VisitAll('p', kPopular) >= 0.95);
}

TEST_CASE("A new popular set replaces the old one, even when visited in turn", "[links][hot]") {
  const size_t value_bytes = GENERATE(20, 100, 400);
  CAPTURE(value_bytes);
  HotMap map(256 * kKiB);
  Visitor visitor(map, value_bytes);
  for (int pass = 0; pass < 5; ++pass) visitor.VisitAll('o', 5'000);
  const size_t count = map.statistics().entries / 2;
  for (int pass = 0; pass < 30; ++pass) visitor.VisitAll('n', count);
  // Where the table is what is full, some newcomers to one bucket keep displacing each other.
  CHECK(visitor.VisitAll('n', count) >= (value_bytes == 20 ? 0.8 : 0.9));
}

TEST_CASE("Readers see no stale or freed value beside writers", "[links][hot][concurrent]") {
  constexpr size_t kKeys = 64;
  HotMap map(8 * kKiB);  // Too small for them all.
  std::array<std::atomic<uint8_t>, kKeys> stored{};
  std::array<std::atomic<uint8_t>, kKeys> answered{};
  std::atomic<int> wrong = 0;
  const auto read = [&](const std::stop_token& stop, int seed) {
    Visitor visitor(map);
    for (std::mt19937 random(seed); !stop.stop_requested();) {
      const size_t number = random() % kKeys;
      const std::string key = std::to_string(number);
      const uint8_t oldest = answered[number];
      if (const auto value = visitor.Find(HashOf(key), key)) {
        const bool whole = *value == key + std::string(200, value->back());
        wrong += whole && static_cast<uint8_t>(value->back()) >= oldest ? 0 : 1;
        continue;
      }
      const HotMap::Ticket ticket = map.TicketFor(HashOf(key));
      const std::string value = key + std::string(200, static_cast<char>(stored[number].load()));
      map.Offer(HashOf(key), ticket, key, value);
    }
  };
  const auto write = [&](size_t first) {
    for (uint64_t version = 1; version <= UINT8_MAX; ++version) {
      for (size_t number = first; number < kKeys; number += 2) {
        stored[number] = version;
        map.Invalidate(HashOf(std::to_string(number)));
        answered[number] = version;
      }
      while (map.statistics().hits < 100 * version) std::this_thread::yield();
    }
  };
  {
    const std::array<std::jthread, 2> readers = {std::jthread(read, 1), std::jthread(read, 2)};
    const std::array<std::jthread, 2> writers = {std::jthread(write, 0), std::jthread(write, 1)};
  }
  CHECK(wrong == 0);
}

}  // namespace
}  // namespace terse::links
