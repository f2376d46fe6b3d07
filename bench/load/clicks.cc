#include "load/clicks.h"

#include "load/links.h"

namespace terse::bench {
namespace {

constexpr int kTimeShift = store::kCounterBits + store::kSlotBits;

}  // namespace

ClickMaker::ClickMaker(const ClickPlan& plan)
    : plan_(plan),
      gap_millis_(static_cast<double>(plan.span.count()) / static_cast<double>(plan.clicks)),
      link_gap_(kYear.count() / plan.links) {}

clicks::Visit ClickMaker::Next() {
  const uint64_t place = Scatter(random_.Zipf(plan_.links), plan_.links);
  // Uneven gaps, since even ones would compress better than real ids do.
  const uint64_t age = place == 0 ? 0 : place * link_gap_ - Random(place).Below(link_gap_);
  const Visitor visitor = crowd_.Next();
  const clicks::Visit visit{.link = plan_.newest_link - (age << kTimeShift),
                            .time = time(),
                            .address = visitor.address.parsed,
                            .user_agent = visitor.browser.agent,
                            .referer = visitor.browser.referrer};
  ++made_;
  return visit;
}

links::LinkId LinkIdAt(Time time) { return store::StampClock(0, Random(51).Next()).Next(time); }

}  // namespace terse::bench
