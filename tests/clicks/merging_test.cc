// Sums that must not count anything twice: visitors, and the segments of other regions.
#include <catch2/catch.hpp>

#include "clicks/fold.h"
#include "clicks/segment.h"
#include "support/click_rig.h"
#include "terse/links/catalog.h"

namespace terse::clicks {
namespace {

using namespace std::chrono_literals;
using links::Link;
using testing::ClickRig;
using testing::Must;

// Puts every segment in the log of `from` into that of `to`, as replication would.
void Ship(ClickRig& from, ClickRig& to) {
  from.Flush();
  const std::vector<store::LogEntry> entries = from.links.storage.ReadLog();
  Must(to.links.storage.store().WriteAndWait([&entries](store::Transaction& transaction) {
    for (const store::LogEntry& entry : entries) {
      for (const store::Change& change : entry.changes) {
        if (change.kind != store::Kind::kClickSegment) continue;
        transaction.Publish(change.kind, change.key, change.record);
      }
    }
    return OkStatus();
  }));
  to.Flush();
}

std::string Text(const Statistics::Breakdown& shares) {
  std::string text;
  for (const auto& [name, clicks] : shares) text += StrFormat("%s=%d ", name, clicks);
  return text;
}

TEST_CASE("Late clicks on a link that was deleted long ago are not counted", "[clicks]") {
  ClickRig home;
  ClickRig away({}, "away");
  const Link kept = home.Create();
  const Link deleted = home.Create();
  for (const Link& link : {kept, deleted}) away.Click(link, home.clock().Now());
  Must(home.links.Delete(deleted.name));
  Must(home.links.storage.store().WriteAndWait([](store::Transaction& transaction) {
    for (LinkId id = 1; id <= kRememberedDeletions; ++id) {
      transaction.Publish(store::Kind::kLink, links::KeyOf(id), store::Record::Deletion(id));
    }
    return OkStatus();
  }));
  home.clock().Advance(24h);
  Ship(away, home);
  home.Settle();
  CHECK(home.OfAll().clicks == 1);
}

TEST_CASE("A segment counts once, however often and from wherever it comes", "[clicks]") {
  ClickRig home;
  ClickRig away({}, "away");
  const Link link = home.Create();
  const Time now = home.clock().Now();
  for (int i = 0; i < 30; ++i) home.Click(link, now, i, "https://a.example/");
  for (int i = 20; i < 40; ++i) away.Click(link, now + (i * 1min), i, "https://b.example/");
  const auto check = [&] {
    const Statistics statistics = home.Of(link);
    CHECK(statistics.clicks == 50);
    CHECK(statistics.visitors == 40);
    CHECK(Text(statistics.regions) == "home=30 away=20 ");
    CHECK(Text(statistics.referrers) == "a.example=30 b.example=20 ");
    CHECK(Must(home.service().TotalsOf({&link, 1})).front() == 50);
    CHECK(home.List().size() == 50);
  };
  Ship(away, home);
  check();
  Ship(home, home);
  check();
  home.Crash();
  check();
  home.clock().Advance(25h);
  home.Settle();
  Ship(away, home);
  check();
  home.Restart();
  Ship(home, home);
  check();
}

TEST_CASE("A segment whose times go backwards is refused", "[clicks]") {
  Segment segment{{}, "home", {}, std::vector<Click>(2)};
  for (Click& click : segment.clicks) click.link = 1;
  Sketch scratch;
  REQUIRE(Segment::Decode(segment.Encode(scratch)));
  segment.clicks.front().millisecond = 5;
  CHECK_FALSE(Segment::Decode(segment.Encode(scratch)));
}

TEST_CASE("Visitors are within 2%, from ten to a million", "[clicks]") {
  ClickRig rig;
  const Time now = rig.clock().Now();
  std::vector<std::pair<Link, uint32_t>> links;
  for (const uint32_t visitors : {10, 100, 1'000, 10'000, 100'000, 1'000'000}) {
    const Link& link = links.emplace_back(rig.Create(), visitors).first;
    // The first tenth come again, in another hour.
    for (uint32_t i = 0; i < visitors + (visitors / 10); ++i) {
      rig.Click(link, now + ((i / visitors) * 1h), i % visitors);
      if (i % 200'000 == 199'999) rig.Flush();
    }
  }
  const auto check = [&] {
    for (const auto& [link, visitors] : links) {
      CHECK(rig.Of(link).clicks == visitors + (visitors / 10));
      CHECK(rig.Of(link).visitors == Approx(visitors).epsilon(0.02));
    }
    CHECK(rig.OfAll().visitors == Approx(1'000'000).epsilon(0.02));
  };
  rig.Flush();
  check();
  rig.Settle();
  check();
  rig.clock().Advance(25h);
  rig.Settle();
  check();
}

TEST_CASE("A visitor counts once in each UTC day, even across a tag's links", "[clicks]") {
  ClickRig rig;
  const Link one = rig.Create({"both"});
  const Link other = rig.Create({"both"});
  const Time start = rig.clock().Now();
  for (const Duration after : {0h, 23h, 24h, 50h}) {
    for (int i = 0; i < 20; ++i) rig.Click(i < 10 ? one : other, start + after, i % 15);
  }
  rig.clock().Advance(50h);
  rig.Settle();
  Question of_tag;
  of_tag.subject.tag = "both";
  CHECK(rig.Of(one).visitors == 3 * 10);
  CHECK(Must(rig.service().Answer(of_tag)).visitors == 3 * 15);
  CHECK(rig.OfAll().visitors == 3 * 15);
}

}  // namespace
}  // namespace terse::clicks
