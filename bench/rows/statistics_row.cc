#include <array>

#include "rows/lab.h"
#include "rows/rounds.h"
#include "rows/rows.h"
#include "servers/embedded_clicks.h"
#include "servers/postgres_clicks.h"
#include "terse/base/zone.h"
#include "terse/links/catalog.h"

namespace terse::bench {
namespace {

constexpr std::string_view kZone = "America/Chicago";

StatusOr<links::LinkId> OnlyLink(store::Store& store) {
  TERSE_ASSIGN(const auto page, store.Read([](store::Reader& reader) {
    return links::ListLinks(reader, std::nullopt, {});
  }));
  TERSE_TRY(CheckCount("links", page.items.size(), 1));
  return page.items.front().id;
}

// Gives the only link in `data` a year of clicks. A link has none before it is created, so the year
// starts at a local midnight to come.
StatusOr<ClickPlan> RecordYear(const Path& data, uint64_t clicks) {
  const Time now = SystemClock().Now();
  TERSE_ASSIGN(const Zone zone, Zone::Named(kZone));
  const std::string today = FormatTime(now).substr(0, sizeof "YYYY-MM-DD" - 1);
  ClickPlan plan{.clicks = clicks, .start = zone.StartOfDate(today, 1).value(), .span = kYear};
  TERSE_ASSIGN(const auto terse, EmbeddedClicks::Open(data, now));
  TERSE_ASSIGN(plan.newest_link, OnlyLink(terse->store()));
  Progress(StrFormat("recording %d clicks over a year", clicks));
  ClickMaker maker(plan);
  for (auto day = std::chrono::ceil<std::chrono::days>(plan.start); !maker.done();
       day += std::chrono::days(1)) {
    TERSE_TRY(terse->RecordUntil(day, maker));
    TERSE_TRY(terse->service().Settle());
  }
  TERSE_TRY(terse->FinishDay());
  return plan;
}

// Times `ask`, whose answer must agree with `exact`.
Trial QueryTrial(Server& server, const ClickReport& exact,
                 std::function<StatusOr<ClickReport>()> ask) {
  return {server.name(), [&server, &exact, ask = std::move(ask)]() -> StatusOr<double> {
            const auto start = SteadyClock::now();
            const StatusOr<ClickReport> report = ask();
            const double millis = InSeconds(SteadyClock::now() - start) * 1000;
            TERSE_TRY(server.Explain(report.status()));
            TERSE_TRY(server.Explain(CheckAgreement(*report, exact)));
            Progress(StrFormat("  %-24s %9.2f ms  pid %d", server.name(), millis, server.pid()));
            return millis;
          }};
}

}  // namespace

StatusOr<Lines> MeasureStatistics(Lab& lab) {
  TERSE_ASSIGN(const FilledTerse filled, lab.Fill(1));
  TERSE_ASSIGN(const ClickPlan plan, RecordYear(filled.server->data(), lab.options().clicks));
  TERSE_ASSIGN(const auto terse, lab.Copy(*filled.server, "Terse"));
  TERSE_TRY(terse->Start().status());
  TERSE_ASSIGN(const auto postgres, lab.NewPostgres("PostgreSQL", {}));
  PostgresClicks table(*postgres);
  TERSE_TRY(table.Fill(plan));
  TERSE_TRY(terse->AwaitQuiet());

  const Time end = plan.start + plan.span;
  const std::string path =
      StrFormat("/api/v1/links/%s/stats?interval=day&tz=%s&from=%s&to=%s",
                filled.links.front().code, kZone, FormatTime(plan.start), FormatTime(end));
  const auto ask_terse = [&] { return FetchReport(terse->api(), path); };
  const auto ask_postgres = [&] { return table.Report(plan.newest_link, plan.start, end, kZone); };
  // These first answers also warm both up.
  TERSE_ASSIGN(const ClickReport exact, ask_postgres());
  TERSE_ASSIGN(const ClickReport first, ask_terse());
  TERSE_TRY(CheckCount("counted clicks", first.clicks + first.bots, plan.clicks));

  const std::array trials = {QueryTrial(*terse, exact, ask_terse),
                             QueryTrial(*postgres, exact, ask_postgres)};
  TERSE_ASSIGN(const auto millis, Interleave(lab.options().rounds, trials));
  const std::string work = StrFormat("A year's statistics of a link with %d clicks", plan.clicks);
  return Lines{{work, "ms", millis[0], millis[1], AtLeast(100)}};
}

}  // namespace terse::bench
