// Made-up clicks, for rows that record them without HTTP.
#pragma once

#include <cstdint>

#include "load/visitors.h"
#include "terse/clicks/recorder.h"

namespace terse::bench {

inline constexpr Duration kYear = std::chrono::days(365);

struct ClickPlan {
  uint64_t clicks = 0;
  // They are evenly spread over this time.
  Time start;
  Duration span{};
  // Links of Zipf-like popularity, created evenly over the year that ends with `newest_link`.
  links::LinkId newest_link = 0;
  uint64_t links = 1;
};

// The same plan always gives the same clicks, in order of time.
class ClickMaker {
 public:
  explicit ClickMaker(const ClickPlan& plan);

  bool done() const { return made_ == plan_.clicks; }
  // Of the next click.
  Time time() const {
    return plan_.start + Duration(static_cast<int64_t>(static_cast<double>(made_) * gap_millis_));
  }
  // Its views stay valid.
  clicks::Visit Next();

 private:
  ClickPlan plan_;
  double gap_millis_;
  uint64_t link_gap_;
  uint64_t made_ = 0;
  Crowd crowd_;
  Random random_{50};
};

// The id of a link that is created at `time`.
links::LinkId LinkIdAt(Time time);

}  // namespace terse::bench
