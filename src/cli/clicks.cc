#include <array>

#include "cli/chart.h"
#include "cli/link_target.h"
#include "terse/base/units.h"

namespace terse::cli {
namespace {

using Text = std::optional<std::string>;

// A duration, such as 7d, counts back from now.
Text TimeAgo(const Text& text) {
  const auto ago = ParseDuration(text.value_or(""));
  return ago ? FormatTime(std::max(SystemClock().Now() - *ago, Time())) : text;
}

// Which clicks a command is about: one link's, or else a tag's or all.
struct Selection {
  void AddTo(Command& command, bool of_link) {
    names_link = of_link;
    if (of_link) {
      link.AddTo(command);
    } else {
      link.remote.AddTo(command.Option("--tag", "TAG", tag, "Only links with this tag"));
    }
    command.Option("--from", "TIME", from, "A date, an RFC 3339 time, or a time ago as in 7d")
        .Option("--to", "TIME", to, "The same; a date includes that day")
        .Option("--tz", "ZONE", zone, "A time zone, such as America/Chicago (default: UTC)");
  }

  std::string TargetOf(std::string_view route, Parameters more) const {
    more.insert(more.end(),
                {{"from", TimeAgo(from)}, {"to", TimeAgo(to)}, {"tz", zone}, {"tag", tag}});
    return Target(StrFormat("%s/%s", names_link ? link.path() : "/api/v1", route), more);
  }

  LinkTarget link;
  bool names_link = false;
  Text tag, from, to, zone;
};

struct StatsArguments {
  Selection selection;
  Text interval, top;
};

Status Stats(const StatsArguments& given) {
  const std::string target =
      given.selection.TargetOf("stats", {{"interval", given.interval}, {"top", given.top}});
  return given.selection.link.remote.Run(Request("GET", target), [&given](const auto& statistics) {
    DrawStatistics(statistics, given.interval.value_or("day"));
  });
}

struct ClicksArguments {
  Selection selection;
  ListLength length;
  Text format;
};

Status Clicks(const ClicksArguments& given) {
  constexpr auto kColumns = std::to_array<Column>({{"TIME", "time"},
                                                   {"CODE", "code"},
                                                   {"BOT", "bot"},
                                                   {"COUNTRY", "country"},
                                                   {"DEVICE", "device"},
                                                   {"BROWSER", "browser"},
                                                   {"SYSTEM", "system"},
                                                   {"REFERRER", "referrer"}});
  const Remote& remote = given.selection.link.remote;
  if (given.format) {
    return remote.Download(given.selection.TargetOf(
        "clicks", {{"format", given.format}, {"limit", given.length.limit}}));
  }
  TERSE_ASSIGN(const size_t limit, given.length.Limit());
  return remote.List(given.selection.TargetOf("clicks", {}), limit, kColumns);
}

void Declare(Command parent, bool of_link) {
  const std::string whose = of_link ? "a link's" : "all links' or a tag's";
  Command stats = parent.Subcommand("stats", StrFormat("Draw %s statistics", whose));
  StatsArguments& question = stats.Does(Stats);
  question.selection.AddTo(stats, of_link);
  stats.Option("--interval", "UNIT", question.interval, "hour, day (the default) or month");
  if (!of_link) stats.Option("--top", "N", question.top, "How many top links (default: 10)");

  Command clicks = parent.Subcommand("clicks", StrFormat("List or export %s single clicks", whose));
  ClicksArguments& listing = clicks.Does(Clicks);
  listing.selection.AddTo(clicks, of_link);
  listing.length.AddTo(clicks);
  clicks.Option("--format", "FORMAT", listing.format, "Export them all, as csv or jsonl");
}

}  // namespace

void AddLinkClickCommands(Command link) { Declare(link, /*of_link=*/true); }

void AddClickCommands(Command program) { Declare(program, /*of_link=*/false); }

}  // namespace terse::cli
