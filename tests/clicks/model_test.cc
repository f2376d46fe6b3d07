// ClickService against a naive model, through random histories.
#include <algorithm>
#include <array>
#include <iterator>
#include <random>

#include <catch2/catch.hpp>

#include "support/click_model.h"
#include "support/in_parallel.h"

namespace terse::clicks {
namespace {

using namespace std::chrono_literals;
using links::Link;
using testing::ClickModel;
using testing::ClickRig;
using testing::Must;

constexpr auto kZones =
    std::to_array({"UTC", "America/Chicago", "Asia/Kathmandu", "Pacific/Chatham",
                   "Australia/Lord_Howe", "America/St_Johns"});
constexpr auto kTags = std::to_array({"red", "blue"});

class History {
 public:
  explicit History(uint64_t seed) : random_(seed), model_(rig_, seed) {
    rig_.options.retention = std::chrono::days(400);
    rig_.options.fold_clicks = seed % 2 == 0 ? 40 : 300;
    // Two days before the clocks change: in America, or in the Pacific.
    const std::chrono::year year(2031);
    rig_.clock().Set(std::chrono::sys_days(seed % 4 < 2 ? year / 3 / 7 : year / 4 / 3));
    rig_.Restart();
    for (int i = 0; i < 5; ++i) Create();
  }

  void Step() {
    for (uint64_t bursts = 1 + Below(5); bursts > 0; --bursts) ClickInBurst();
    if (Below(2) == 0) rig_.clock().Advance(Duration(Below(Below(2) == 0 ? 600'000 : 100'000'000)));
    if (Below(3) == 0) Create();
    if (Below(6) == 0 && model_.links().size() > 2) model_.Delete(AnyLink());
    const uint64_t ending = Below(12);
    if (ending == 0) {
      rig_.Restart();
    } else if (ending < 4) {
      rig_.Settle();
    } else {
      rig_.Flush();
    }
    if (ending == 4) rig_.Crash(Below(3));
    Check();
  }

 private:
  uint64_t Below(uint64_t limit) { return random_() % limit; }
  Link AnyLink() {
    return std::next(model_.links().begin(), static_cast<int>(Below(model_.links().size())))
        ->second;
  }

  void Create() {
    std::vector<std::string> tags;
    std::ranges::copy_if(kTags, std::back_inserter(tags), [this](auto) { return Below(2) == 0; });
    model_.Create(std::move(tags));
  }

  // Now, or late by up to three days; in one millisecond, or spread over a few minutes.
  void ClickInBurst() {
    const Time end = rig_.clock().Now() - Duration(Below(3) == 0 ? Below(3 * 86'400'000) : 0);
    const uint64_t spread = Below(3) == 0 ? 1 : 400'000;
    for (uint64_t clicks = Below(15); clicks > 0; --clicks) {
      const Link link = AnyLink();
      times_.push_back(std::max(link.created_at(), end - Duration(Below(spread))));
      model_.Click(link, times_.back());
    }
  }

  std::optional<Time> AnyBound() {
    if (times_.empty() || Below(4) == 0) return std::nullopt;
    const Time time = times_[Below(times_.size())];
    const uint64_t form = Below(4);
    if (form == 0) return std::chrono::floor<std::chrono::days>(time);
    return form == 1 ? time - (time.time_since_epoch() % 15min) : time + Duration(Below(2));
  }

  Question AnyQuestion() {
    Question question;
    const uint64_t subject = Below(3);
    if (subject == 0) question.subject.link = AnyLink().id;
    if (subject == 1) question.subject.tag = kTags.at(Below(kTags.size()));
    question.from = AnyBound();
    question.to = AnyBound();
    if (question.from && question.to && question.to < question.from) {
      std::swap(question.from, question.to);
    }
    question.interval = static_cast<Interval>(Below(3));
    question.zone = Must(Zone::Named(kZones.at(Below(kZones.size()))));
    question.top_links = Below(5);
    return question;
  }

  void Check() {
    for (int i = 0; i < 8; ++i) model_.CheckAnswer(AnyQuestion());
    const Question question = AnyQuestion();
    model_.CheckList(question.subject, question.range(), 3 + Below(40));
    model_.CheckRank(question.subject.tag, 1 + Below(4));
    model_.CheckTotals();
  }

  std::mt19937_64 random_;
  ClickRig rig_;
  ClickModel model_;
  std::vector<Time> times_;
};

// Empty if there is none.
std::string FirstDifference(int seed) {
  History history(seed);
  for (int step = 0; step < 40; ++step) {
    try {
      history.Step();
    } catch (const std::runtime_error& error) {
      return StrFormat("seed %d, step %d: %s", seed, step, error.what());
    }
  }
  return "";
}

TEST_CASE("Every answer matches a plain list of the clicks", "[clicks][concurrent]") {
  // Side by side, since each spends most of its time waiting for its follower.
  for (const std::string& difference : testing::InParallel(4, FirstDifference)) {
    INFO(difference);
    CHECK(difference.empty());
  }
}

TEST_CASE("The model notices a click too many and a click too few", "[clicks]") {
  ClickRig rig;
  ClickModel model(rig, 1);
  const Link link = model.Create();
  model.Click(link, rig.clock().Now());
  rig.Flush();
  CHECK_NOTHROW(model.CheckEverything());
  SECTION("too many") { model.KeepFirst(0); }
  SECTION("too few") {
    rig.disk().CutPower();
    model.Click(link, rig.clock().Now());
    rig.Crash();
  }
  CHECK_THROWS(model.CheckEverything());
}

TEST_CASE("A ranking goes on from clicks in memory to the unclicked links", "[clicks]") {
  ClickRig rig;
  ClickModel model(rig, 1);
  for (int i = 0; i < 10; ++i) {
    const Link link = model.Create();
    for (int clicks = 0; i < 5 && clicks < 10; ++clicks) model.Click(link, rig.clock().Now());
  }
  rig.Flush();
  for (const size_t page_size : {1, 2, 3, 50}) {
    CHECK_NOTHROW(model.CheckRank(std::nullopt, page_size));
  }
}

TEST_CASE("A ranking is right past the board of the most clicked links", "[clicks]") {
  ClickRig rig;
  ClickModel model(rig, 2);
  std::vector<Link> links;
  for (int batch = 0; batch < 3; ++batch) {
    const std::vector wanted(900, testing::LinkRig::To("https://example.com/"));
    std::ranges::copy(rig.links.CreateAll(wanted), std::back_inserter(links));
  }
  for (const Link& link : links) model.Adopt(link);
  std::mt19937_64 random(3);
  const auto check = [&model] {
    CHECK_NOTHROW(model.CheckRank(std::nullopt, 170));
    CHECK_NOTHROW(model.CheckTotals());
  };
  for (const int clicks : {9'000, 1'500}) {
    for (int i = 0; i < clicks; ++i) model.Click(links[random() % links.size()], rig.clock().Now());
    const Link climber = links[random() % links.size()];
    for (int i = 0; i < 30; ++i) model.Click(climber, rig.clock().Now());
    for (int i = 0; i < 20; ++i) {
      std::swap(links[random() % links.size()], links.back());
      model.Delete(links.back());
      links.pop_back();
    }
    rig.Flush();
    check();
    rig.Settle();
    check();
  }
}

}  // namespace
}  // namespace terse::clicks
