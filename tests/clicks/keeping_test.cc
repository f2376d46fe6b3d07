// What is kept of clicks, and for how long: retention, roll-up, deletion and the archive.
#include <zlib.h>

#include <algorithm>
#include <filesystem>
#include <memory>

#include <catch2/catch.hpp>

#include "support/click_rig.h"
#include "terse/base/text.h"

namespace terse::clicks {
namespace {

using namespace std::chrono_literals;
using links::Link;
using std::chrono::days;
using testing::ClickRig;
using testing::Must;

uint64_t ShareOf(const Statistics::Breakdown& shares, const std::string& name) {
  const auto found = std::ranges::find(shares, name, &Statistics::Share::name);
  return found != shares.end() ? found->clicks : 0;
}

uint64_t SumOf(const Statistics::Breakdown& shares) {
  uint64_t sum = 0;
  for (const Statistics::Share& share : shares) sum += share.clicks;
  return sum;
}

std::string Decompressed(const std::string& path) {
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rb"), gzclose);
  REQUIRE(file != nullptr);
  std::string text(kMiB, '\0');
  text.resize(gzfread(text.data(), 1, text.size(), file.get()));
  CHECK(gzdirect(file.get()) == 0);
  return text;
}

TEST_CASE("Single clicks go when they are old, and their statistics stay", "[clicks]") {
  ClickRig rig;
  const Link link = rig.Create();
  const Time start = rig.clock().Now();
  rig.Click(link, start);
  rig.Click(link, start + days(2));
  rig.clock().Advance(days(30));
  rig.Settle();
  CHECK(rig.List().size() == 2);
  rig.clock().Advance(1ms);
  CHECK(rig.List().size() == 1);

  rig.Settle();
  rig.options.retention = days(400);
  rig.Restart();
  CHECK(rig.List().size() == 1);  // It is erased, and not just hidden.
  CHECK(rig.Of(link).clicks == 2);
  CHECK(rig.Of(link, {start, start + 15min}).clicks == 1);
}

TEST_CASE("The oldest single clicks go when there are too many", "[clicks]") {
  Options options;
  options.retention_bytes = 16 * kKiB;
  ClickRig rig(options);
  const Link link = rig.Create();
  const Time start = rig.clock().Now();
  for (int i = 0; i < 10'000; ++i) rig.Click(link, start + (i * 1s));
  rig.clock().Advance(3h);
  rig.Settle();
  const size_t kept = rig.List().size();
  CHECK(kept > options.retention_bytes / 30);
  CHECK(kept < 10'000);
  CHECK(rig.List({}, {.from = start + ((10'000 - kept) * 1s)}).size() == kept);
  CHECK(rig.Of(link).clicks == 10'000);
}

TEST_CASE("With no retention there are statistics and no single clicks", "[clicks]") {
  Options options;
  options.retention = 0s;
  ClickRig rig(options);
  const Link link = rig.Create();
  rig.Click(link, rig.clock().Now());
  rig.Flush();
  CHECK(rig.List().empty());
  rig.options.retention = days(30);
  rig.Restart();
  CHECK(rig.List().empty());
  CHECK(rig.Of(link).clicks == 1);
}

TEST_CASE("After 400 days a UTC day counts as a whole", "[clicks]") {
  ClickRig rig;
  const Link link = rig.Create();
  const Time day = rig.clock().Now();
  rig.Click(link, day + 1h, 1, "https://a.example/");
  rig.Click(link, day + 2h, 1);
  rig.Click(link, day + 20h, 2);
  const Range morning{day, day + 6h};
  rig.clock().Advance(days(400));
  rig.Settle();
  CHECK(rig.Of(link, morning).clicks == 2);

  rig.clock().Advance(days(1));
  rig.Settle();
  CHECK(rig.Of(link, morning).clicks == 0);
  CHECK(rig.Of(link, {day + 6h, day + days(1)}).clicks == 3);
  CHECK(rig.Of(link).visitors == 2);

  rig.Click(link, day + 3h, 3);
  rig.Settle();
  for (const Statistics& whole : {rig.Of(link), rig.OfAll()}) {
    CHECK(whole.clicks == 4);
    CHECK(whole.visitors == 3);
    CHECK(whole.series.front().clicks == 4);
    CHECK(ShareOf(whole.referrers, "a.example") == 1);
  }
}

TEST_CASE("Clicks count after the clock has been days ahead", "[clicks]") {
  ClickRig rig;
  const Time now = rig.clock().Now();
  rig.clock().Set(now + days(5));
  rig.Create();
  rig.clock().Set(now);
  const Link link = rig.Create();
  REQUIRE(link.created_at() > now + days(4));
  rig.Click(link, now);
  rig.Settle();
  CHECK(rig.Of(link).clicks == 1);
  CHECK(rig.List({.link = link.id, .tag = {}}).size() == 1);

  Must(rig.links.Delete(link.name));
  rig.Settle();
  CHECK(rig.Of(link).clicks == 0);
  CHECK(rig.OfAll().clicks == 0);
}

TEST_CASE("Endless referrers fold into other", "[clicks]") {
  constexpr uint64_t kHosts = 15'000;
  ClickRig rig;
  const Link link = rig.Create();
  const Link spammed = rig.Create();
  const Time now = rig.clock().Now();
  for (int i = 0; i < 50; ++i) rig.Click(link, now, 0, "https://often.example/");
  for (uint64_t i = 0; i < kHosts; ++i) {
    rig.Click(i % 2 == 0 ? link : spammed, now, 0, StrFormat("https://h%d.example/", i));
  }
  const auto check = [&rig](uint64_t clicks) {
    const Statistics all = rig.OfAll();
    CHECK(all.clicks == clicks);
    CHECK(SumOf(all.referrers) == clicks);
    CHECK(all.referrers.size() <= 101);
    CHECK(all.referrers.front().name == "other");
    CHECK(ShareOf(all.referrers, "often.example") == 50);
  };
  rig.Flush();
  check(kHosts + 50);
  rig.clock().Advance(days(2));
  rig.Settle();
  check(kHosts + 50);
  CHECK(std::ranges::count_if(rig.List({}, {}, 20'000), [](const std::string& line) {
          return line.find(".example") != std::string::npos;
        }) <= 5'050);

  Must(rig.links.Delete(spammed.name));
  rig.Flush();
  check((kHosts / 2) + 50);
  rig.Settle();
  check((kHosts / 2) + 50);
}

TEST_CASE("A deleted link's rows are erased wherever they were", "[clicks]") {
  ClickRig rig;
  const Link before = rig.Create();
  const Link doomed = rig.Create();
  const Link after = rig.Create();
  const auto click_each = [&] {
    for (const Link* link : {&before, &doomed, &after}) rig.Click(*link, rig.clock().Now());
  };
  for (const Duration pause : {Duration(days(500)), Duration(days(2)), Duration(1h)}) {
    click_each();
    rig.clock().Advance(pause);
    rig.Settle();
  }
  click_each();
  Must(rig.links.Delete(doomed.name));
  rig.Flush();
  CHECK(rig.OfAll().clicks == 8);
  CHECK(rig.List().size() == 6);

  rig.Settle();
  rig.Restart();
  // By id, which reads the rows whether or not the link exists.
  CHECK(rig.Of(doomed).clicks == 0);
  CHECK(Must(rig.service().TotalsOf({&doomed, 1})).front() == 0);
  CHECK(rig.Of(before).clicks == 4);
  CHECK(rig.Of(after).clicks == 4);
  CHECK(rig.OfAll().clicks == 8);
}

TEST_CASE("A click that reaches the log after its link's deletion does not count", "[clicks]") {
  ClickRig rig;
  const Link link = rig.Create();
  Must(rig.links.Delete(link.name));
  rig.Settle();
  if (GENERATE(false, true)) rig.Restart();
  rig.Click(link, rig.clock().Now());
  rig.Settle();
  CHECK(rig.OfAll().clicks == 0);
}

TEST_CASE("The archive has each finished day, and takes late clicks", "[clicks]") {
  const testing::TempDir folder;
  Options options;
  options.archive_dir = folder / "archive";
  ClickRig rig(options);
  const std::string path = options.archive_dir + "/clicks-2031-01-01.jsonl.gz";
  const Link link = rig.Create();
  const Time day = rig.clock().Now();
  rig.Click(link, day, 0, "https://a.example/");
  rig.Click(link, day + 24h - 1ms);
  rig.Click(link, day + 24h);
  rig.Settle();
  CHECK(std::filesystem::is_empty(options.archive_dir));

  rig.clock().Advance(25h);
  rig.Settle();
  CHECK(std::ranges::count(Decompressed(path), '\n') == 2);
  CHECK_THAT(Decompressed(path), Catch::Contains(R"("referrer":"a.example")"));
  rig.Click(link, day + 1h);
  rig.Settle();
  const std::string whole = Decompressed(path);
  CHECK(std::ranges::count(whole, '\n') == 3);

  rig.clock().Advance(days(40));
  rig.Settle();
  rig.Click(link, day + 2h);
  rig.Settle();
  CHECK(Decompressed(path) == whole);  // What little is left of the day does not replace it.
}

}  // namespace
}  // namespace terse::clicks
