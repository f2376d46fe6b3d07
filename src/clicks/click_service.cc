#include "terse/clicks/click_service.h"

#include <algorithm>
#include <utility>

#include "clicks/aggregator.h"
#include "clicks/collector.h"
#include "clicks/ranking.h"
#include "clicks/report.h"
#include "clicks/single_clicks.h"
#include "clicks/totals.h"
#include "clicks/upkeep.h"
#include "terse/base/files.h"

namespace terse::clicks {

StatusOr<std::unique_ptr<ClickService>> ClickService::Start(store::Store& store,
                                                            const Options& options,
                                                            const Identity& identity,
                                                            const Clock& clock, Entropy& entropy) {
  if (!options.archive_dir.empty()) {
    TERSE_TRY(Within("analytics.archive_dir", MakePrivateDirectory(options.archive_dir)));
  }
  std::unique_ptr<ClickService> service(new ClickService(store, options, clock));
  TERSE_ASSIGN(service->aggregator_, Aggregator::Start(store, options, clock));
  TERSE_ASSIGN(service->collector_,
               Collector::Start(store, options, identity, Random(entropy).Next()));
  service->upkeep_ = std::make_unique<Upkeep>(store, *service->aggregator_, options, clock);
  return service;
}

ClickService::ClickService(store::Store& store, const Options& options, const Clock& clock)
    : store_(store), retention_(options.retention), clock_(clock) {}

ClickService::~ClickService() {
  if (!upkeep_) return;
  upkeep_.reset();
  collector_.reset();
  // Only saves the next start a replay: the log already has everything.
  if (store_.health().ok() && aggregator_->AwaitEntry(store_.durable_index()).ok()) {
    aggregator_->FoldNow().IgnoreError();
  }
}

Recorder& ClickService::NewRecorder() { return collector_->NewRecorder(); }

StatusOr<Statistics> ClickService::Answer(const Question& question) {
  TERSE_TRY(aggregator_->AwaitReplay());
  Unfolded unfolded = aggregator_->unfolded();
  StatusOr<Statistics> statistics;
  TERSE_TRY(store_.ReadSnapshot([&](store::Reader& reader) {
    statistics = Report(View(reader, std::move(unfolded)), question, clock_.Now());
  }));
  return statistics;
}

StatusOr<std::vector<uint64_t>> ClickService::TotalsOf(std::span<const links::Link> links) {
  TERSE_TRY(aggregator_->AwaitReplay());
  std::vector<LinkId> ids;
  for (const links::Link& link : links) ids.push_back(link.id);
  Aggregator::Counted unfolded = aggregator_->CountsOf(ids);
  std::vector<Score> scores;
  for (const auto& [link, clicks] : unfolded.clicks) scores.push_back({clicks, link});
  std::ranges::sort(scores, {}, &Score::link);
  TERSE_TRY(store_.Read(
      [&](store::Reader& reader) { AddStoredTotals(reader, unfolded.folded, scores); }));
  std::vector<uint64_t> totals;
  totals.reserve(ids.size());
  for (const LinkId id : ids)
    totals.push_back(std::ranges::lower_bound(scores, id, {}, &Score::link)->clicks);
  return totals;
}

StatusOr<Page<RankedLink, Score>> ClickService::Rank(const std::optional<std::string>& tag,
                                                     const PageRequestFrom<Score>& request) {
  TERSE_TRY(aggregator_->AwaitReplay());
  Aggregator::Counted unfolded = aggregator_->AllCounts();
  return store_.ReadSnapshot([&](store::Reader& reader) {
    return clicks::Rank(reader, std::move(unfolded), tag, request);
  });
}

StatusOr<std::optional<uint64_t>> ClickService::List(
    const Subject& subject, Range range, const PageRequest& request,
    absl::FunctionRef<void(const SingleClick&)> visit) {
  if (retention_ == Duration::zero()) return std::nullopt;
  TERSE_TRY(aggregator_->AwaitReplay());
  range.from = std::max(range.from, clock_.Now() - retention_);
  Unfolded unfolded = aggregator_->unfolded();
  return store_.ReadSnapshot([&](store::Reader& reader) {
    return ListClicks(View(reader, std::move(unfolded)), subject, range, request, visit);
  });
}

Counters ClickService::counters() const { return collector_->counters(); }

Status ClickService::Flush() {
  TERSE_TRY(collector_->Flush());
  return aggregator_->AwaitEntry(store_.durable_index());
}

Status ClickService::Settle() {
  TERSE_TRY(Flush());
  TERSE_TRY(aggregator_->FoldNow());
  return upkeep_->Run();
}

void ClickService::CancelUpkeep() { upkeep_->Cancel(); }

}  // namespace terse::clicks
