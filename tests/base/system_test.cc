// Randomness, files and threads.
#include <array>
#include <atomic>
#include <filesystem>
#include <latch>
#include <map>
#include <numeric>
#include <string>
#include <vector>

#include <absl/strings/escaping.h>
#include <catch2/catch.hpp>

#include "support/eventually.h"
#include "support/store_rig.h"
#include "terse/base/files.h"
#include "terse/base/random.h"
#include "terse/base/threads.h"

namespace terse {
namespace {

using namespace std::chrono_literals;
using testing::Must;
using testing::RepeatableEntropy;

std::vector<uint64_t> Draw(Entropy&& entropy) {
  Random random(entropy);
  std::vector<uint64_t> values(1'000);
  std::ranges::generate(values, [&random] { return random.Next(); });
  std::ranges::sort(values);
  return values;
}

TEST_CASE("A random stream depends on its seed and does not repeat", "[base][random]") {
  const std::vector<uint64_t> values = Draw(RepeatableEntropy(1));
  CHECK(std::ranges::adjacent_find(values) == values.end());
  CHECK(values == Draw(RepeatableEntropy(1)));
  CHECK(values != Draw(RepeatableEntropy(2)));
  CHECK(Draw(SystemEntropy()) != Draw(SystemEntropy()));
}

TEST_CASE("Random digits are uniform", "[base][random]") {
  RepeatableEntropy entropy;
  Random random(entropy);
  std::map<std::pair<size_t, char>, int> counts;
  for (int i = 0; i < 62 * 200; ++i) {
    std::string text = "_";
    random.AppendBase62(text, 12);
    for (size_t place = 1; place < text.size(); ++place) ++counts[{place, text[place]}];
  }
  CHECK(counts.size() == 12 * 62);
  for (const auto& [digit, count] : counts) REQUIRE(std::abs(count - 200) < 70);
}

TEST_CASE("The stored hashes match their published test vectors", "[base][random]") {
  HashKey key{};
  std::iota(key.begin(), key.end(), 0);
  CHECK(KeyedHash(key, "") == 0x726fdb47dd0e0e31);
  CHECK(absl::BytesToHexString(Digest("abc")) ==
        "bddd813c634239723171ef3fee98579b94964e3bb1cb3e427262c8c068d52319");
}

TEST_CASE("A file is replaced whole and privately, and read up to a limit", "[base][files]") {
  namespace fs = std::filesystem;
  const testing::TempDir directory;
  const std::string path = directory / "file";
  CHECK(absl::IsNotFound(ReadFile(path, 10).status()));
  Must(ReplaceFile(path, "a longer text"));
  Must(ReplaceFile(path + ".tmp", "left by a crash"));
  Must(ReplaceFile(path, "text"));
  CHECK(Must(ReadFile(path, 4)) == "text");
  CHECK(absl::IsOutOfRange(ReadFile(path, 3).status()));
  CHECK(fs::status(path).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  CHECK(std::ranges::distance(fs::directory_iterator(directory.path())) == 1);
  CHECK_THAT(ReplaceFile(directory / "absent/file", "").ToString(),
             Catch::Contains("No such file"));
}

TEST_CASE("A worker pool is bounded, and finishes what it accepted", "[base][concurrent]") {
  std::latch started(1);
  std::latch released(1);
  std::vector<int> ran;
  std::vector<Status> refusals;
  WorkerPool pool("test", /*threads=*/1, /*max_queued=*/3);
  const auto submit = [&](int number) {
    pool.Submit([&, number](const Status& admitted) {
      admitted.ok() ? ran.push_back(number) : refusals.push_back(admitted);
    });
  };
  pool.Submit([&](const Status&) {
    started.count_down();
    released.wait();
  });
  started.wait();
  for (int number = 1; number <= 4; ++number) submit(number);
  released.count_down();
  pool.Stop();
  submit(5);
  CHECK(ran == std::vector{1, 2, 3});
  CHECK(refusals == std::vector{Unavailable("the server has too much queued work"),
                                Unavailable("the server is stopping")});
}

TEST_CASE("Each task is called once, also while the pool stops", "[base][concurrent]") {
  std::vector<std::atomic<int>> calls(4'000);
  {
    WorkerPool pool("test", /*threads=*/3, /*max_queued=*/16);
    const auto submit_half = [&](size_t first) {
      for (size_t i = first; i < calls.size(); i += 2) {
        pool.Submit([&calls, i](const Status&) { ++calls[i]; });
      }
    };
    const std::jthread even(submit_half, 0);
    const std::jthread odd(submit_half, 1);
    while (calls[1'000] == 0) std::this_thread::yield();
    pool.Stop();
  }
  CHECK(std::ranges::all_of(calls, [](const std::atomic<int>& count) { return count == 1; }));
}

TEST_CASE("Periodic work repeats, and stops without waiting out its period", "[base][concurrent]") {
  std::atomic<int> quick_steps = 0;
  std::atomic<int> slow_steps = 0;
  {
    const std::jthread quick = RunPeriodically("quick", 1ms, [&] { ++quick_steps; });
    const std::jthread slow = RunPeriodically("slow", 24h, [&] { ++slow_steps; });
    CHECK(testing::Eventually([&] { return quick_steps >= 3; }));
  }
  CHECK(slow_steps == 0);
}

}  // namespace
}  // namespace terse
