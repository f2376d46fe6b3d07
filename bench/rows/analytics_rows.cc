#include <unistd.h>

#include "host/usage.h"
#include "rows/lab.h"
#include "rows/rounds.h"
#include "rows/rows.h"
#include "servers/embedded_clicks.h"

namespace terse::bench {
namespace {

constexpr uint64_t kClicksPerSecond = 139'000;
constexpr Duration kFlushInterval = 500ms;
constexpr double kAllowanceMicros = 0.5;
constexpr double kAllowanceBytes = 15;

ClickPlan BusyMinutes(const Options& options) {
  using std::chrono::days;
  const Time noon = std::chrono::floor<days>(SystemClock().Now()) + std::chrono::hours(12);
  return {.clicks = options.clicks,
          .start = noon,
          .span = Duration(options.clicks * 1000 / kClicksPerSecond),
          .newest_link = LinkIdAt(noon),
          .links = options.links};
}

// This process's CPU microseconds per click, from one lap to the next.
class Stopwatch {
 public:
  explicit Stopwatch(uint64_t clicks) : clicks_(static_cast<double>(clicks)) {}

  double Lap(std::string_view what) {
    const Nanos previous = std::exchange(mark_, OwnCpuTime(getpid()));
    const double micros = InMicros(mark_ - previous) / clicks_;
    Progress(StrFormat("  %-24s %7.3f µs", what, micros));
    return micros;
  }

 private:
  double clicks_;
  Nanos mark_ = OwnCpuTime(getpid());
};

double CostOfChoosing(const ClickPlan& plan) {
  ClickMaker maker(plan);
  Stopwatch watch(plan.clicks);
  while (!maker.done()) {
    const clicks::Visit visit = maker.Next();
    asm volatile("" : : "r"(&visit) : "memory");  // Keeps the work from being optimised away.
  }
  return watch.Lap("choosing the inputs");
}

// Gives the CPU microseconds per click, from an open store to a closed one.
StatusOr<double> RecordAll(const Path& data, const ClickPlan& plan) {
  Progress(StrFormat("recording %d clicks in this process, pid %d", plan.clicks, getpid()));
  TERSE_ASSIGN(auto terse, EmbeddedClicks::Open(data, plan.start));
  ClickMaker maker(plan);
  Stopwatch watch(plan.clicks);
  for (Time end = plan.start + kFlushInterval; !maker.done(); end += kFlushInterval) {
    TERSE_TRY(terse->RecordUntil(end, maker));
  }
  TERSE_TRY(terse->service().Settle());
  double micros = watch.Lap("inputs, recording, folds");
  TERSE_TRY(terse->FinishDay());
  micros += watch.Lap("the day's summary");
  terse.reset();
  return micros + watch.Lap("closing the store");
}

// Opens what RecordAll left, and checks that it has every click.
StatusOr<std::unique_ptr<EmbeddedClicks>> Reopen(const Path& data, const ClickPlan& plan) {
  TERSE_ASSIGN(auto terse, EmbeddedClicks::Open(data, plan.start + std::chrono::days(1)));
  TERSE_ASSIGN(const clicks::Statistics totals, terse->service().Answer({}));
  Progress(StrFormat("  %d clicks, %d bots, %d visitors, %d countries", totals.clicks, totals.bots,
                     totals.visitors, totals.countries.size()));
  TERSE_TRY(CheckCount("counted clicks", totals.clicks + totals.bots, plan.clicks));
  return terse;
}

}  // namespace

StatusOr<Lines> MeasureAnalytics(Lab& lab) {
  const ClickPlan plan = BusyMinutes(lab.options());
  TERSE_ASSIGN(const auto folder, TempFolder::Create(lab.options().temp_dir));
  TERSE_ASSIGN(const double gross, RecordAll(folder->path(), plan));
  const double micros = gross - CostOfChoosing(plan);
  TERSE_TRY(Reopen(folder->path(), plan).status());
  return Lines{{"Analytics alone, per click",
                kCpuMicros,
                {"Terse", {micros}},
                {"allowance", {kAllowanceMicros}},
                AtMost(1)}};
}

StatusOr<Lines> MeasureClickDisk(Lab& lab) {
  const ClickPlan plan = BusyMinutes(lab.options());
  TERSE_ASSIGN(const auto folder, TempFolder::Create(lab.options().temp_dir));
  TERSE_TRY(RecordAll(folder->path(), plan).status());
  TERSE_ASSIGN(auto terse, Reopen(folder->path(), plan));
  TERSE_TRY(terse->store().Compact());
  terse.reset();
  return Lines{{"Disk per retained click, compacted",
                "B",
                {"Terse", {Per(BytesUnder(folder->path()), plan.clicks)}},
                {"allowance", {kAllowanceBytes}},
                AtMost(1)}};
}

}  // namespace terse::bench
