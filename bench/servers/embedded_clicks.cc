#include "servers/embedded_clicks.h"

#include "host/waiting.h"

namespace terse::bench {

StatusOr<std::unique_ptr<EmbeddedClicks>> EmbeddedClicks::Open(const Path& data, Time now) {
  TERSE_ASSIGN(auto directory, store::DataDirectory::Open(data));
  const store::Options options{.path = directory.database_path(), .log_retention = {}};
  auto self = std::make_unique<EmbeddedClicks>(std::move(directory), now);
  TERSE_ASSIGN(self->store_, store::Store::Open(options, self->clock_, self->entropy_));
  static constexpr HashKey kVisitorKey = {};
  const clicks::Identity identity{kRegion, kVisitorKey, data};
  TERSE_ASSIGN(self->service_, clicks::ClickService::Start(*self->store_, {}, identity,
                                                           self->clock_, self->entropy_));
  self->recorder_ = &self->service_->NewRecorder();
  return self;
}

EmbeddedClicks::EmbeddedClicks(store::DataDirectory directory, Time now)
    : directory_(std::move(directory)) {
  clock_.now = now;
}

EmbeddedClicks::~EmbeddedClicks() {
  service_.reset();
  if (store_) store_->Close();
}

Status EmbeddedClicks::RecordUntil(Time end, ClickMaker& maker) {
  while (!maker.done() && maker.time() < end) recorder_->Record(maker.Next());
  clock_.now = end;
  TERSE_TRY(service_->Flush());
  if (service_->counters().dropped > 0) return Invalid("clicks were dropped");
  return CheckInterrupt();
}

Status EmbeddedClicks::FinishDay() {
  clock_.now = std::chrono::floor<std::chrono::days>(clock_.Now()) + std::chrono::hours(25);
  return service_->Settle();
}

}  // namespace terse::bench
