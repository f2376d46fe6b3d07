#include "terse/clicks/click_service.h"

#include <algorithm>
#include <utility>

#include "clicks/collector.h"
#include "clicks/counting.h"
#include "clicks/ranking.h"
#include "clicks/report.h"
#include "clicks/single_clicks.h"
#include "clicks/totals.h"
#include "terse/base/files.h"
#include "terse/base/log.h"
#include "terse/base/threads.h"
#include "terse/clicks/derived.h"

namespace terse::clicks {
namespace {

constexpr Duration kAdoptionCheck = std::chrono::milliseconds(100);
constexpr Duration kAdoptionRetry = std::chrono::seconds(2);

}  // namespace

StatusOr<std::unique_ptr<ClickService>> ClickService::Start(store::Store& store,
                                                            const Options& options,
                                                            const Identity& identity,
                                                            const Clock& clock, Entropy& entropy) {
  if (!options.archive_dir.empty()) {
    TERSE_TRY(Within("analytics.archive_dir", MakePrivateDirectory(options.archive_dir)));
  }
  std::unique_ptr<ClickService> service(new ClickService(store, options, clock));
  TERSE_ASSIGN(service->adopting_, store.Read(store::AwaitsAdoption));
  if (service->adopting_) {
    service->WatchForSnapshots();
  } else {
    TERSE_ASSIGN(service->counting_, Counting::Start(store, options, clock));
  }
  TERSE_ASSIGN(service->collector_,
               Collector::Start(store, options, identity, Random(entropy).Next()));
  return service;
}

ClickService::ClickService(store::Store& store, Options options, const Clock& clock)
    : store_(store), options_(std::move(options)), clock_(clock) {}

ClickService::~ClickService() {
  adopter_ = {};
  CancelUpkeep();
  if (!collector_) return;
  collector_.reset();
  // Only saves the next start a replay: the log already has everything.
  if (!adopting_ && store_.health().ok() &&
      counting_->aggregator().AwaitEntry(store_.durable_index()).ok()) {
    counting_->aggregator().FoldNow().IgnoreError();
  }
}

void ClickService::WatchForSnapshots() {
  if (adopter_.joinable()) return;
  adopter_ = std::jthread([this](const std::stop_token& stop) {
    BecomeUnhurriedThread("click adoption");
    while (SleepUnlessStopped(stop, kAdoptionCheck)) {
      const Status adopted = store_.health().ok() ? AdoptIfAwaited(stop) : OkStatus();
      if (adopted.ok() || stop.stop_requested()) continue;
      LogWarning(StrFormat("cannot adopt a snapshot's clicks yet: %s", MessageOf(adopted)));
      SleepUnlessStopped(stop, kAdoptionRetry);
    }
  });
}

// Only this thread changes `counting_`, so it may read that without the lock.
Status ClickService::AdoptIfAwaited(const std::stop_token& stop) {
  TERSE_ASSIGN(const bool awaited, store_.Read(store::AwaitsAdoption));
  if (awaited || !counting_) {
    CancelUpkeep();
    adopting_ = true;
    const std::unique_lock lock(mutex_);
    counting_.reset();
    TERSE_TRY(store::Adopt(store_, DerivedState(), stop));
    TERSE_ASSIGN(counting_, Counting::Start(store_, options_, clock_));
  }
  if (adopting_) adopting_ = !counting_->aggregator().replayed();
  return OkStatus();
}

StatusOr<std::shared_lock<std::shared_mutex>> ClickService::Hold() {
  std::shared_lock lock(mutex_, std::defer_lock);
  if (adopting_ || !lock.try_lock() || !counting_) {
    return Unavailable("click statistics are being copied from another region");
  }
  return lock;
}

Recorder& ClickService::NewRecorder() { return collector_->NewRecorder(); }

StatusOr<Statistics> ClickService::Answer(const Question& question) {
  TERSE_ASSIGN(const auto held, Hold());
  TERSE_TRY(counting_->aggregator().AwaitReplay());
  Unfolded unfolded = counting_->aggregator().unfolded();
  StatusOr<Statistics> statistics;
  TERSE_TRY(store_.ReadSnapshot([&](store::Reader& reader) {
    statistics = Report(View(reader, std::move(unfolded)), question, clock_.Now());
  }));
  return statistics;
}

StatusOr<std::vector<uint64_t>> ClickService::TotalsOf(std::span<const links::Link> links) {
  TERSE_ASSIGN(const auto held, Hold());
  TERSE_TRY(counting_->aggregator().AwaitReplay());
  std::vector<LinkId> ids;
  for (const links::Link& link : links) ids.push_back(link.id);
  Aggregator::Counted unfolded = counting_->aggregator().CountsOf(ids);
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
  TERSE_ASSIGN(const auto held, Hold());
  TERSE_TRY(counting_->aggregator().AwaitReplay());
  Aggregator::Counted unfolded = counting_->aggregator().AllCounts();
  return store_.ReadSnapshot([&](store::Reader& reader) {
    return clicks::Rank(reader, std::move(unfolded), tag, request);
  });
}

StatusOr<std::optional<uint64_t>> ClickService::List(
    const Subject& subject, Range range, const PageRequest& request,
    absl::FunctionRef<void(const SingleClick&)> visit) {
  if (options_.retention == Duration::zero()) return std::nullopt;
  TERSE_ASSIGN(const auto held, Hold());
  TERSE_TRY(counting_->aggregator().AwaitReplay());
  range.from = std::max(range.from, clock_.Now() - options_.retention);
  Unfolded unfolded = counting_->aggregator().unfolded();
  return store_.ReadSnapshot([&](store::Reader& reader) {
    return ListClicks(View(reader, std::move(unfolded)), subject, range, request, visit);
  });
}

Counters ClickService::counters() const { return collector_->counters(); }

Status ClickService::Flush() {
  TERSE_TRY(collector_->Flush());
  TERSE_ASSIGN(const auto held, Hold());
  return counting_->aggregator().AwaitEntry(store_.durable_index());
}

Status ClickService::Settle() {
  TERSE_TRY(Flush());
  TERSE_ASSIGN(const auto held, Hold());
  TERSE_TRY(counting_->aggregator().FoldNow());
  return counting_->upkeep().Run();
}

void ClickService::CancelUpkeep() {
  if (const auto held = Hold(); held.ok()) counting_->upkeep().Cancel();
}

}  // namespace terse::clicks
