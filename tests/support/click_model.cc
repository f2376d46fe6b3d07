#include "support/click_model.h"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "support/site.h"
#include "terse/clicks/export.h"
#include "terse/visitors/agent.h"

namespace terse::testing {
namespace {

using namespace std::chrono_literals;
using clicks::Score;
using clicks::Statistics;
using Pair = std::pair<const char*, const char*>;

constexpr auto kAgents = std::to_array<const char*>({
    kBrowser,
    "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like "
    "Gecko) Version/17.5 Mobile/15E148 Safari/604.1",
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Chrome/126.0.0.0 Safari/537.36",
    "Twitterbot/1.0",
});
constexpr auto kCountries =
    std::to_array<Pair>({{"8.8.8.8", "US"}, {"89.160.20.130", "SE"}, {"10.0.0.1", "unknown"}});
constexpr auto kReferrers = std::to_array<Pair>({{"", "direct"},
                                                 {"https://a.example/page?q=1", "a.example"},
                                                 {"http://A.Example./", "a.example"},
                                                 {"https://b.example:8443", "b.example"},
                                                 {"not a URL", "unknown"}});

visitors::Agent AgentAt(size_t place) {
  static const std::vector<visitors::Agent> agents = [] {
    visitors::AgentClassifier classifier;
    std::vector<visitors::Agent> classified;
    classified.reserve(kAgents.size());
    for (const char* text : kAgents) classified.push_back(classifier.Classify(text));
    return classified;
  }();
  return agents.at(place);
}

void Expect(bool holds, const std::string& otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

void ExpectEqual(const std::string& what, uint64_t got, uint64_t expected) {
  if (got != expected) Expect(false, StrFormat("%s: %d, and not %d", what, got, expected));
}

void ExpectScores(const std::string& what, const std::vector<clicks::RankedLink>& got,
                  const std::vector<Score>& expected) {
  ExpectEqual(what + ", links", got.size(), expected.size());
  for (size_t i = 0; i < got.size(); ++i) {
    ExpectEqual(what + ", clicks", got[i].clicks, expected[i].clicks);
    ExpectEqual(what + ", link", got[i].link.id, expected[i].link);
  }
}

void ExpectSeries(const std::vector<Statistics::Point>& series, const std::vector<Time>& times) {
  std::vector<uint64_t> counts(series.size());
  for (const Time time : times) {
    const auto after = std::ranges::upper_bound(series, time, {}, &Statistics::Point::start);
    Expect(after != series.begin(), "the series starts after a click");
    ++counts[after - series.begin() - 1];
  }
  for (size_t i = 0; i < series.size(); ++i) {
    ExpectEqual("the series at " + FormatTime(series[i].start), series[i].clicks, counts[i]);
  }
}

}  // namespace

links::Link ClickModel::Create(std::vector<std::string> tags) {
  links::Link link = rig_.Create(std::move(tags));
  Adopt(link);
  return link;
}

void ClickModel::Delete(const links::Link& link) {
  Must(rig_.links.Delete(link.name));
  std::erase_if(clicks_, [&link](const Entry& click) { return click.link == link.id; });
  links_.erase(link.id);
  has_deleted_ = true;
}

void ClickModel::Click(const links::Link& link, Time time) {
  const size_t place = random_() % kAgents.size();
  const auto [address, country] = kCountries.at(random_() % kCountries.size());
  const auto [referer, host] = kReferrers.at(random_() % kReferrers.size());
  const bool automatic = random_() % 10 == 0;
  const visitors::Agent agent = AgentAt(place);
  rig_.Record(
      {link.id, time, *IpAddress::Parse(address), automatic, false, kAgents.at(place), referer});
  clicks_.push_back({link.id, time, automatic || agent.bot, StrFormat("%s %d", address, place),
                     country, std::string(visitors::DeviceName(agent.device)),
                     std::string(visitors::BrowserName(agent.browser)),
                     std::string(visitors::SystemName(agent.system)), host, rig_.region()});
}

bool ClickModel::Covers(const clicks::Subject& subject, links::LinkId link) const {
  if (subject.tag) return std::ranges::count(links_.at(link).content.tags, *subject.tag) > 0;
  return subject.link.value_or(link) == link;
}

std::vector<ClickModel::Entry> ClickModel::Select(const clicks::Subject& subject,
                                                  clicks::Range range) const {
  std::vector<Entry> selected;
  for (const Entry& click : clicks_) {
    if (Covers(subject, click.link) && range.Contains(click.time)) selected.push_back(click);
  }
  return selected;
}

std::vector<Score> ClickModel::Scores(const clicks::Subject& subject, clicks::Range range) const {
  std::map<links::LinkId, uint64_t> totals;
  for (const Entry& click : Select(subject, range)) totals[click.link] += click.bot ? 0 : 1;
  std::vector<Score> scores;
  for (const auto& [id, link] : links_) {
    if (Covers(subject, id)) scores.push_back({totals[id], id});
  }
  std::ranges::sort(scores, std::greater());
  return scores;
}

// A sketch cannot be cut within a quarter of an hour, nor give back a deleted link's visitors.
void ClickModel::CheckVisitors(const clicks::Question& question, const std::vector<Entry>& people,
                               uint64_t visitors) const {
  std::set<std::pair<Time, std::string>> distinct;
  for (const Entry& click : people) {
    distinct.emplace(std::chrono::floor<std::chrono::days>(click.time), click.visitor);
  }
  const auto cuts = [](std::optional<Time> time) {
    return time && time->time_since_epoch() % 15min != 0ms;
  };
  const bool of_all = !question.subject.link && !question.subject.tag;
  if (cuts(question.from) || cuts(question.to) || (of_all && has_deleted_)) {
    Expect(visitors <= people.size() && (visitors > 0 || people.empty()), "impossible visitors");
  } else {
    ExpectEqual("visitors", visitors, distinct.size());
  }
}

void ClickModel::CheckAnswer(const clicks::Question& question) {
  const Statistics got = Must(rig_.service().Answer(question));
  std::vector<Entry> people = Select(question.subject, question.range());
  ExpectEqual("bots", got.bots,
              std::erase_if(people, [](const Entry& click) { return click.bot; }));
  ExpectEqual("clicks", got.clicks, people.size());
  for (const auto& [breakdown, field] :
       {std::pair(&got.countries, &Entry::country), std::pair(&got.devices, &Entry::device),
        std::pair(&got.browsers, &Entry::browser), std::pair(&got.systems, &Entry::system),
        std::pair(&got.referrers, &Entry::referrer), std::pair(&got.regions, &Entry::region)}) {
    std::map<std::string, uint64_t> expected;
    for (const Entry& click : people) ++expected[click.*field];
    ExpectEqual("names in a breakdown", breakdown->size(), expected.size());
    for (const auto& [name, count] : *breakdown) ExpectEqual(name, count, expected[name]);
    Expect(std::ranges::is_sorted(*breakdown, std::greater(), &Statistics::Share::clicks),
           "a breakdown is out of order");
  }
  std::vector<Time> times(people.size());
  std::ranges::transform(people, times.begin(), &Entry::time);
  ExpectSeries(got.series, times);
  CheckVisitors(question, people, got.visitors);
  std::vector<Score> top = Scores(question.subject, question.range());
  std::erase_if(top, [](const Score& score) { return score.clicks == 0; });
  top.resize(std::min(top.size(), question.top_links));
  ExpectScores("top links", got.top_links, top);
}

void ClickModel::CheckList(const clicks::Subject& subject, clicks::Range range, size_t page_size) {
  std::vector<std::string> expected;
  for (const Entry& c : Select(subject, range)) {
    AppendLine(expected.emplace_back(), clicks::Format::kCsv,
               {c.time, links_.at(c.link).name, c.bot, c.country, c.device, c.browser, c.system,
                c.referrer, c.region});
  }
  std::vector<std::string> got = rig_.List(subject, range, page_size);
  const auto time_of = [](const std::string& line) {
    return ParseTime(line.substr(0, line.find(','))).value();
  };
  Expect(std::ranges::is_sorted(got, std::greater(), time_of), "single clicks are out of order");
  ExpectEqual("single clicks", got.size(), expected.size());
  std::ranges::sort(got);
  std::ranges::sort(expected);
  Expect(got == expected, "single clicks differ");
}

void ClickModel::CheckRank(const std::optional<std::string>& tag, size_t page_size) {
  std::vector<clicks::RankedLink> got;
  PageRequestFrom<Score> request{.limit = page_size, .first = {}};
  do {
    const auto page = Must(rig_.service().Rank(tag, request));
    if (page.next) ExpectEqual("links on a page", page.items.size(), page_size);
    got.insert(got.end(), page.items.begin(), page.items.end());
    request.first = page.next;
  } while (request.first && got.size() <= links_.size());
  ExpectScores("ranking", got, Scores({std::nullopt, tag}, {}));
}

void ClickModel::CheckTotals() {
  const std::vector<Score> scores = Scores({}, {});
  std::vector<links::Link> links;
  links.reserve(scores.size());
  for (const Score& score : scores) links.push_back(links_.at(score.link));
  const std::vector<uint64_t> totals = Must(rig_.service().TotalsOf(links));
  for (size_t i = 0; i < scores.size(); ++i) ExpectEqual("a total", totals.at(i), scores[i].clicks);
}

void ClickModel::CheckEverything() {
  CheckTotals();
  CheckRank(std::nullopt, 2);
  CheckList({}, {}, 100);
  clicks::Question question;
  question.top_links = 3;
  CheckAnswer(question);
  for (const auto& [id, link] : links_) {
    question.subject.link = id;
    CheckAnswer(question);
  }
}

}  // namespace terse::testing
