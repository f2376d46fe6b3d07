#include "terse/clicks/derived.h"

#include "clicks/fold.h"
#include "clicks/totals.h"

namespace terse::clicks {
namespace {

using store::Kind;
using store::Table;

bool IsWanted(Kind kind, bool deleted) {
  return kind == Kind::kClickSegment || (kind == Kind::kLink && deleted);
}

std::optional<std::string> Localise(Table table, std::string_view key, std::string_view value) {
  if (table != Table::kMeta) return std::string(value);
  if (key == kBegunKey) return std::nullopt;
  return key.starts_with(kTotalsPrefix) ? WithoutWatermark(value) : std::string(value);
}

}  // namespace

const store::Derived& DerivedState() {
  static const store::Derived derived{
      .follower = std::string(kFollowerName),
      .wanted = IsWanted,
      .spaces = {{Table::kMeta, "clicks/"},
                 {Table::kMeta, "n/names/"},
                 {Table::kMeta, "n/runs"},
                 {Table::kLookups, "I"},
                 {Table::kLookups, "J"},
                 {Table::kClicks, ""},
                 {Table::kStatistics, ""}},
      .at_rest = IsBetweenFolds,
      .localise = Localise,
  };
  return derived;
}

}  // namespace terse::clicks
