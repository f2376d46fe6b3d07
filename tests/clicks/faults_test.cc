// Clicks on a disk that loses power, fails or stalls.
#include <algorithm>
#include <functional>

#include <catch2/catch.hpp>

#include "support/click_model.h"
#include "support/eventually.h"
#include "support/in_parallel.h"

namespace terse::clicks {
namespace {

using namespace std::chrono_literals;
using links::Link;
using testing::ClickModel;
using testing::ClickRig;
using testing::Must;
using testing::Syncs;

// Leaves the next Settle a flush, a fold over two days, a purge, and a first and a second summary.
struct Scene {
  Scene() : model(rig, 7) {
    const Time start = rig.clock().Now();
    for (int i = 0; i < 3; ++i) kept.push_back(model.Create());
    const Link doomed = model.Create();
    for (int i = 0; i < 20; ++i) model.Click(doomed, start + (i * 1s));
    ClickAt(start);
    rig.clock().Advance(25h);
    rig.Settle();
    ClickAt(start + 1h);
    ClickAt(start + 25h);
    model.Delete(doomed);
    rig.Flush();
    flushed = model.size();
    rig.clock().Advance(24h);
  }

  void ClickAt(Time time) {
    for (size_t i = 0; i < 20; ++i) model.Click(kept[i % kept.size()], time);
  }

  // Whether all of it worked. The last clicks are in one millisecond, so they keep their order.
  bool Work() {
    for (int i = 0; i < 10; ++i) model.Click(kept.front(), rig.clock().Now());
    if (!rig.service().Flush().ok()) return false;
    flushed = model.size();
    return rig.service().Settle().ok();
  }

  // What is left must agree, and go on agreeing as the interrupted work is done again.
  void CheckAndGoOn() {
    model.CheckEverything();
    ClickAt(rig.clock().Now());
    rig.Flush();
    model.CheckEverything();
    rig.Settle();
    model.CheckEverything();
  }

  ClickRig rig;
  ClickModel model;
  std::vector<Link> kept;
  size_t flushed = 0;
};

// Calls `attempt` with 0, 1, 2 and so on until it returns true: its fault came too late to matter.
void AtEveryPoint(const std::function<bool(Scene& scene, int point)>& attempt) {
  constexpr int kAtOnce = 6;
  int points = 0;
  for (bool done = false; !done; points += kAtOnce) {
    REQUIRE(points < 300);
    const auto outcomes = testing::InParallel(kAtOnce, [&](int i) -> StatusOr<bool> {
      try {
        Scene scene;
        return attempt(scene, points + i);
      } catch (const std::runtime_error& error) {
        return Invalid(StrFormat("at point %d: %s", points + i, error.what()));
      }
    });
    for (const StatusOr<bool>& outcome : outcomes) done = Must(outcome);
  }
  CHECK(points > 2 * kAtOnce);
}

TEST_CASE("A power cut at any point adds no click and loses no flushed one", "[clicks][faults]") {
  AtEveryPoint([](Scene& scene, int point) {
    scene.rig.disk().CutPowerAfter(point);
    const bool finished = scene.Work();
    scene.rig.Crash(point % 3);
    const Statistics all = scene.rig.OfAll();
    const size_t left = all.clicks + all.bots;
    if (left < scene.flushed || left > scene.model.size()) {
      throw std::runtime_error(
          StrFormat("%d clicks, and not %d to %d", left, scene.flushed, scene.model.size()));
    }
    scene.model.KeepFirst(left);
    scene.CheckAndGoOn();
    return finished;
  });
}

TEST_CASE("A failed sync at any point leaves every click counted once", "[clicks][faults]") {
  const Syncs failure = GENERATE(Syncs::kFail, Syncs::kFailAndForget);
  CAPTURE(failure);
  AtEveryPoint([failure](Scene& scene, int point) {
    scene.rig.disk().SetSyncs(failure, point);
    const bool finished = scene.Work();
    scene.rig.disk().SetSyncs(Syncs::kWork);
    if (!scene.rig.links.storage.AwaitRecovery()) throw std::runtime_error("no recovery");
    scene.rig.Flush();
    scene.CheckAndGoOn();
    return finished;
  });
}

TEST_CASE("A stalled disk drops only the clicks that it reports", "[clicks][concurrent]") {
  constexpr uint64_t kBurst = 5'000;
  Options options;
  options.buffer_bytes = 64 * kKiB;
  ClickRig rig(options);
  const Link link = rig.Create();
  uint64_t sent = 0;
  testing::Hold hold = rig.disk().HoldSyncs();
  while (rig.service().counters().dropped == 0) {
    REQUIRE(sent < options.buffer_bytes);  // No click takes less than a byte.
    for (uint64_t i = 0; i < kBurst; ++i) rig.Click(link, rig.clock().Now(), sent++);
    REQUIRE(testing::Eventually([&] {
      const Counters counters = rig.service().counters();
      return counters.recorded + counters.dropped == sent;
    }));
  }
  const Counters stalled = rig.service().counters();
  CHECK(hold.caught());
  CHECK(stalled.recorded > 0);
  CHECK(stalled.waiting == stalled.recorded);
  CHECK(rig.links.Visit(link.name) == "https://example.com/");
  CHECK(rig.Of(link).clicks == 0);

  hold.Release();
  rig.Flush();
  rig.Click(link, rig.clock().Now());
  rig.Flush();
  CHECK(rig.service().counters().waiting == 0);
  CHECK(rig.service().counters().dropped == stalled.dropped);
  CHECK(rig.Of(link).clicks == sent + 1 - stalled.dropped);
}

}  // namespace
}  // namespace terse::clicks
