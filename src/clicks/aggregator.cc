#include "clicks/aggregator.h"

#include <algorithm>
#include <utility>

#include "terse/base/log.h"
#include "terse/links/catalog.h"

namespace terse::clicks {
namespace {

using store::Kind;
using store::LogIndex;

constexpr Duration kPatience = std::chrono::seconds(10);
// From the start of a segment's quarter of an hour.
constexpr Duration kLate = std::chrono::minutes(16);
// Queries visit each batch, so their number is bounded too.
constexpr size_t kBatchesPerFold = 10'000;

}  // namespace

StatusOr<std::unique_ptr<Aggregator>> Aggregator::Start(store::Store& store, const Options& options,
                                                        const Clock& clock) {
  TERSE_TRY(store::PlaceCursor(store, kFollowerName).status());
  TERSE_ASSIGN(FoldState state, store.Read(FoldState::Read));
  return std::unique_ptr<Aggregator>(new Aggregator(store, options, clock, std::move(state)));
}

Aggregator::Aggregator(store::Store& store, Options options, const Clock& clock, FoldState state)
    : store_(store),
      options_(std::move(options)),
      clock_(clock),
      replay_end_(store.durable_index()),
      begun_(state.begun),
      counted_(std::move(state.streams)),
      lately_deleted_(state.lately_deleted.begin(), state.lately_deleted.end()),
      deletion_order_(state.lately_deleted.begin(), state.lately_deleted.end()),
      last_read_(state.watermark) {
  unfolded_.folded = state.watermark;
}

Status Aggregator::Consume(std::span<const store::LogEntry> entries) {
  const std::scoped_lock lock(work_mutex_);
  // A fold that has begun, before a failure or a crash, must end at the same entry.
  const auto fold_if_needed = [this] {
    const bool full = held_clicks_ >= options_.fold_clicks ||
                      unfolded_.batches.size() >= kBatchesPerFold ||
                      unfolded_.deleted.size() >= kRememberedDeletions;
    return full || last_read_ == begun_ ? FoldLocked() : OkStatus();
  };
  TERSE_TRY(fold_if_needed());
  for (const store::LogEntry& entry : entries) {
    if (entry.index <= last_read_) continue;
    TERSE_TRY(Read(entry));
    TERSE_TRY(fold_if_needed());
  }
  return OkStatus();
}

// After a failure the entry comes again, so each step must be safe to repeat.
Status Aggregator::Read(const store::LogEntry& entry) {
  within_entry_ = true;
  std::vector<LinkId> deleted;
  for (const store::Change& change : entry.changes) {
    if (change.kind == Kind::kClickSegment) TERSE_TRY(ReadSegment(change));
    if (change.kind == Kind::kLink) deleted.push_back(links::IdIn(change.key));
  }
  if (!deleted.empty()) Forget(std::move(deleted));
  within_entry_ = false;
  const std::scoped_lock lock(mutex_);
  last_read_ = entry.index;
  advanced_to_.notify_all();
  return OkStatus();
}

Status Aggregator::ReadSegment(const store::Change& change) {
  const std::optional<SegmentId> id = SegmentId::Decode(change.key);
  if (id && counted_[id->stream].Has(id->sequence)) return OkStatus();
  std::optional<Segment> segment = Segment::Decode(change.record);
  if (!id || !segment) {
    LogError("a segment of clicks in the log is damaged, and is not counted");
    return OkStatus();
  }
  TERSE_TRY(Renumber(*segment));
  TERSE_TRY(DropLongDeleted(*segment));
  if (!lately_deleted_.empty()) {
    std::erase_if(segment->clicks,
                  [this](const Click& c) { return lately_deleted_.contains(c.link); });
  }
  counted_[id->stream].Add(id->sequence);
  advanced_[id->stream] = counted_[id->stream];
  if (segment->clicks.empty()) return OkStatus();
  held_clicks_ += segment->clicks.size();

  auto batch = std::make_shared<const Batch>(segment->quarter, std::move(segment->clicks));
  const std::scoped_lock lock(mutex_);
  for (std::span<const Click> rest = batch->clicks; !rest.empty();) {
    const std::span<const Click> of_link = TakeLink(rest);
    clicks_by_link_[of_link.front().link] +=
        std::ranges::count_if(of_link, [](const Click& click) { return !click.bot; });
  }
  unfolded_.batches.push_back(std::move(batch));
  return OkStatus();
}

// A region that was cut off may have served a link whose deletion is no longer remembered here.
Status Aggregator::DropLongDeleted(Segment& segment) {
  if (deletion_order_.size() < kRememberedDeletions || segment.quarter + kLate > clock_.Now()) {
    return OkStatus();
  }
  return store_.Read([&segment](store::Reader& reader) {
    std::vector<Click> kept;
    for (std::span<const Click> rest = segment.clicks; !rest.empty();) {
      const std::span<const Click> of_link = TakeLink(rest);
      const auto record = reader.GetRecord(Kind::kLink, links::KeyOf(of_link.front().link));
      if (!record || !record->deleted()) kept.insert(kept.end(), of_link.begin(), of_link.end());
    }
    if (reader.status().ok()) segment.clicks = std::move(kept);
  });
}

// Gives the segment's clicks this node's numbers for their referrers and region.
Status Aggregator::Renumber(Segment& segment) {
  std::vector<NameId> referrers = {kUnknownName, kOtherName, kDirectName};
  NameId region = kUnknownName;
  std::vector<NewName> added;
  const Status read = store_.Read([&](store::Reader& reader) {
    region = regions_.Intern(reader, segment.region, segment.quarter, added);
    for (const std::string& host : segment.hosts) {
      referrers.push_back(referrers_.Intern(reader, host, segment.quarter, added));
    }
  });
  if (!added.empty()) {
    const std::scoped_lock lock(mutex_);
    unfolded_.names.push_back(std::make_shared<const std::vector<NewName>>(std::move(added)));
  }
  TERSE_TRY(read);
  for (Click& click : segment.clicks) {
    click.referrer = referrers[click.referrer];
    click.region = region <= UINT16_MAX ? region : kOtherName;
  }
  return OkStatus();
}

void Aggregator::Forget(std::vector<LinkId> deleted) {
  for (const LinkId link : deleted) {
    if (lately_deleted_.insert(link).second) deletion_order_.push_back(link);
  }
  std::vector<std::shared_ptr<const Batch>> batches = unfolded_.batches;
  std::vector<LinkId> clicked = deleted;
  std::erase_if(clicked, [this](LinkId link) { return !clicks_by_link_.contains(link); });
  std::ranges::sort(clicked);
  for (auto& batch : batches) {
    bool has_any = false;
    batch->ForEachOf(clicked,
                     [&has_any](size_t /*place*/, const auto& /*clicks*/) { has_any = true; });
    if (!has_any) continue;
    auto copy = std::make_shared<Batch>(*batch);
    held_clicks_ -= std::erase_if(
        copy->clicks, [this](const Click& click) { return lately_deleted_.contains(click.link); });
    batch = std::move(copy);
  }
  std::erase_if(batches, [](const auto& batch) { return batch->clicks.empty(); });
  for (; deletion_order_.size() > kRememberedDeletions; deletion_order_.pop_front()) {
    lately_deleted_.erase(deletion_order_.front());
  }
  const std::scoped_lock lock(mutex_);
  for (const LinkId link : clicked) clicks_by_link_.erase(link);
  unfolded_.batches.swap(batches);
  unfolded_.deleted.insert(unfolded_.deleted.end(), deleted.begin(), deleted.end());
}

Status Aggregator::FoldNow() {
  const std::scoped_lock lock(work_mutex_);
  return FoldLocked();
}

Status Aggregator::FoldIfDue() {
  const std::scoped_lock lock(work_mutex_);
  const auto quarter = std::chrono::floor<Quarters>(clock_.Now());
  const bool due = unfolded_.batches.empty() || unfolded_.batches.front()->quarter != quarter;
  return due ? FoldLocked() : OkStatus();
}

Status Aggregator::FoldLocked() {
  if (last_read_ == unfolded_.folded || last_read_ < begun_ || within_entry_) return OkStatus();
  begun_ = last_read_;
  TERSE_TRY(Fold(store_, unfolded_, advanced_, last_read_, options_.retention > Duration::zero()));
  advanced_.clear();
  held_clicks_ = 0;
  referrers_.TrimCache();
  Unfolded next;
  next.folded = last_read_;
  const std::scoped_lock lock(mutex_);
  std::swap(unfolded_, next);
  clicks_by_link_.erase(clicks_by_link_.begin(), clicks_by_link_.end());  // Keeps the table.
  return OkStatus();
}

StatusOr<std::vector<Column>> Aggregator::ListGarbage() {
  const std::scoped_lock lock(work_mutex_);
  return clicks::ListGarbage(store_);
}

Status Aggregator::AwaitEntry(LogIndex index) const {
  std::unique_lock lock(mutex_);
  if (advanced_to_.wait_for(lock, kPatience, [&] { return last_read_ >= index; }))
    return OkStatus();
  return Unavailable("click statistics are still catching up with the log");
}

bool Aggregator::replayed() const {
  const std::scoped_lock lock(mutex_);
  return last_read_ >= replay_end_;
}

Unfolded Aggregator::unfolded() const {
  const std::scoped_lock lock(mutex_);
  return unfolded_;
}

Aggregator::Counted Aggregator::CountsOf(std::span<const LinkId> links) const {
  const std::scoped_lock lock(mutex_);
  Counted counted{unfolded_.folded, {}};
  for (const LinkId link : links) {
    const auto found = clicks_by_link_.find(link);
    counted.clicks[link] = found != clicks_by_link_.end() ? found->second : 0;
  }
  return counted;
}

Aggregator::Counted Aggregator::AllCounts() const {
  const std::scoped_lock lock(mutex_);
  return {unfolded_.folded, clicks_by_link_};
}

}  // namespace terse::clicks
