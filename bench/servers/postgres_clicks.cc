#include "servers/postgres_clicks.h"

#include <absl/hash/hash.h>
#include <absl/strings/str_cat.h>

#include "servers/embedded_clicks.h"
#include "terse/base/text.h"
#include "terse/visitors/agent.h"
#include "terse/visitors/countries.h"
#include "terse/visitors/origin.h"

namespace terse::bench {
namespace {

// The last six columns are in the order of kBreakdowns.
constexpr const char* kSchema = R"(
CREATE UNLOGGED TABLE clicks (
  link bigint NOT NULL, time timestamptz NOT NULL, visitor bigint NOT NULL,
  country smallint NOT NULL, device smallint NOT NULL, browser smallint NOT NULL,
  system smallint NOT NULL, region smallint NOT NULL, referrer integer NOT NULL)
)";

// The planner cannot tell how few days there are, and would sort the rows instead of hashing them.
constexpr const char* kTuning = R"(
SET maintenance_work_mem = '1GB';
SET work_mem = '256MB';
SET enable_sort = off;
SET jit = on
)";

// Takes the zone, the link and the range. A cast in the session's zone is faster than AT TIME ZONE.
constexpr const char* kQuery = R"(
SET timezone = '%s';
SELECT country, device, browser, system, region, referrer, time::date, count(*)
FROM clicks WHERE link = %d AND time >= '%s' AND time < '%s'
GROUP BY GROUPING SETS (country, device, browser, system, region, referrer, time::date)
)";
constexpr int kDateColumn = kBreakdowns.size();
constexpr int kCountColumn = kDateColumn + 1;

// Names a visit's properties as Terse does.
class Describer {
 public:
  explicit Describer(visitors::Countries& countries) : countries_(countries) {}

  visitors::Agent AgentOf(const clicks::Visit& visit) {
    const auto [known, added] = agents_.try_emplace(visit.user_agent);
    if (added) known->second = classifier_.Classify(visit.user_agent);
    return known->second;
  }

  std::array<std::string, kBreakdowns.size()> NamesOf(const clicks::Visit& visit) {
    const visitors::Agent agent = AgentOf(visit);
    return {visitors::CountryName(countries_.Find(visit.address)),
            std::string(visitors::DeviceName(agent.device)),
            std::string(visitors::BrowserName(agent.browser)),
            std::string(visitors::SystemName(agent.system)),
            kRegion,
            visitors::CanonicalHost(visitors::ReferrerHost(visit.referer)).value_or("direct")};
  }

 private:
  visitors::Countries& countries_;
  visitors::AgentClassifier classifier_;
  absl::flat_hash_map<std::string_view, visitors::Agent> agents_;
};

}  // namespace

Status PostgresClicks::Fill(const ClickPlan& plan) {
  TERSE_ASSIGN(const auto countries, visitors::Countries::Open("", server_.folder()));
  Describer describer(*countries);
  ClickMaker maker(plan);
  TERSE_TRY(server_.Execute(kSchema).status());
  TERSE_TRY(server_.Copy("COPY clicks FROM STDIN", [&]() -> std::string {
    while (!maker.done()) {
      const clicks::Visit visit = maker.Next();
      if (!describer.AgentOf(visit).bot) return RowOf(visit, describer.NamesOf(visit));
    }
    return {};
  }));
  for (const char* sql :
       {kTuning, "CREATE INDEX ON clicks (link, time)", "VACUUM ANALYZE clicks"}) {
    TERSE_TRY(server_.Execute(sql).status());
  }
  return server_.Settle();
}

StatusOr<ClickReport> PostgresClicks::Report(links::LinkId link, Time from, Time to,
                                             std::string_view zone) {
  const std::string sql = StrFormat(kQuery, zone, link, FormatTime(from), FormatTime(to));
  TERSE_ASSIGN(const PgResult groups, server_.Execute(sql.c_str()));
  ClickReport report;
  for (int row = 0; row < PQntuples(groups.get()); ++row) AddGroup(groups.get(), row, report);
  return report;
}

std::string PostgresClicks::RowOf(const clicks::Visit& visit,
                                  const std::array<std::string, kBreakdowns.size()>& names) {
  const auto visitor = static_cast<int64_t>(absl::HashOf(visit.address.bytes, visit.user_agent));
  std::string row = absl::StrCat(visit.link, "\t", FormatTime(visit.time), "\t", visitor);
  for (const std::string& name : names) {
    const auto [known, added] = numbers_.try_emplace(name, names_.size());
    if (added) names_.push_back(name);
    absl::StrAppend(&row, "\t", known->second);
  }
  return row + '\n';
}

// A group has one column that is not null, besides its count.
void PostgresClicks::AddGroup(const PGresult* groups, int row, ClickReport& report) const {
  const auto number = [&](int column) { return ParseUnsigned(PQgetvalue(groups, row, column)); };
  const uint64_t count = number(kCountColumn).value_or(0);
  for (int column = 0; column < kDateColumn; ++column) {
    if (const auto name = number(column)) {
      report.breakdowns[column][names_.at(*name)] = count;
      return;
    }
  }
  report.days[PQgetvalue(groups, row, kDateColumn)] = count;
  report.clicks += count;
}

}  // namespace terse::bench
