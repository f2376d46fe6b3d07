#include "clicks/collector.h"

#include <utility>

#include "terse/base/log.h"
#include "terse/base/threads.h"

namespace terse::clicks {
namespace {

// Draining often keeps the buffers small enough to stay in the processor's cache. Sealing twice a
// second leaves time for the fsync within the one second that a crash may lose.
constexpr Duration kTick = std::chrono::milliseconds(50);
constexpr uint64_t kTicksPerSeal = 10;
constexpr uint64_t kTicksPerComplaint = 100;

}  // namespace

StatusOr<std::unique_ptr<Collector>> Collector::Start(store::Store& store, const Options& options,
                                                      const Identity& identity, uint64_t stream) {
  std::unique_ptr<Collector> collector(new Collector(store, options, identity, stream));
  // A full disk must not keep the server from starting, so that case is tried again later.
  const Status opened = collector->OpenCountries();
  if (!opened.ok() && !options.geoip.empty() && store.health().ok()) {
    return Within("analytics.geoip", opened);
  }
  collector->thread_ =
      RunPeriodically("collect", kTick, [self = collector.get()] { self->Tick(); });
  return collector;
}

Collector::Collector(store::Store& store, const Options& options, const Identity& identity,
                     uint64_t stream)
    : geoip_(options.geoip),
      scratch_directory_(identity.scratch_directory),
      outbox_(store, stream, options.buffer_bytes),
      builder_(identity.region, identity.visitor_key) {}

Collector::~Collector() {
  thread_ = {};
  if (const Status flushed = Flush(); !flushed.ok()) {
    LogError(StrFormat("%d clicks are dropped: %s", outbox_.waiting_clicks(), MessageOf(flushed)));
  }
  LogDrops();
}

Recorder& Collector::NewRecorder() {
  const std::scoped_lock lock(mutex_);
  return recorders_.emplace_back();
}

Status Collector::OpenCountries() {
  TERSE_ASSIGN(auto countries, visitors::Countries::Open(geoip_, scratch_directory_));
  builder_.UseCountries(std::move(countries));
  has_countries_ = true;
  return OkStatus();
}

Status Collector::Flush() {
  {
    const std::scoped_lock lock(mutex_);
    Drain();
    Seal();
  }
  return outbox_.Flush();
}

void Collector::Tick() {
  const std::scoped_lock lock(mutex_);
  Drain();
  if (++ticks_ % kTicksPerSeal == 0) Seal();
  outbox_.Send();
  if (ticks_ % kTicksPerComplaint != 0) return;
  LogDrops();
  if (const Status opened = has_countries_ ? OkStatus() : OpenCountries(); !opened.ok()) {
    LogWarning(StrFormat("countries are unknown for now: %s", MessageOf(opened)));
  }
}

void Collector::LogDrops() {
  if (const uint64_t lost = dropped_ - std::exchange(dropped_when_logged_, dropped_); lost > 0) {
    LogError(StrFormat("%d clicks were dropped, because the disk is not keeping up", lost));
  }
}

void Collector::Drain() {
  for (Recorder& recorder : recorders_) {
    recorder.Drain([this](const Visit& visit) {
      builder_.Add(visit);
      if (visit.forwarding_ignored) ++forwarding_ignored_;
    });
  }
}

void Collector::Seal() {
  for (const Segment& segment : builder_.Finish()) {
    const size_t clicks = segment.clicks.size();
    if (outbox_.Add(segment.Encode(scratch_), clicks)) {
      recorded_ += clicks;
    } else {
      dropped_by_outbox_ += clicks;
    }
  }
  uint64_t dropped = dropped_by_outbox_;
  for (const Recorder& recorder : recorders_) dropped += recorder.dropped();
  dropped_ = dropped;
}

}  // namespace terse::clicks
