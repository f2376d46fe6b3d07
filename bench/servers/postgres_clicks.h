// A table of single clicks in PostgreSQL, and the query that groups it.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "load/clicks.h"
#include "servers/click_report.h"
#include "servers/postgres.h"

namespace terse::bench {

// The table holds numbers in place of names, which are smaller and faster to group. The names stay
// here, which spares PostgreSQL a join.
class PostgresClicks {
 public:
  explicit PostgresClicks(Postgres& server) : server_(server) {}

  // Creates the table with the people's clicks of `plan`, indexed, vacuumed and analysed.
  Status Fill(const ClickPlan& plan);
  // Without bots and visitors.
  StatusOr<ClickReport> Report(links::LinkId link, Time from, Time to, std::string_view zone);

 private:
  std::string RowOf(const clicks::Visit& visit,
                    const std::array<std::string, kBreakdowns.size()>& names);
  void AddGroup(const PGresult* groups, int row, ClickReport& report) const;

  Postgres& server_;
  std::vector<std::string> names_;
  absl::flat_hash_map<std::string, size_t> numbers_;
};

}  // namespace terse::bench
