#define CATCH_CONFIG_RUNNER
#include <csignal>
#include <iostream>

#include <catch2/catch.hpp>

#include "terse/base/log.h"

namespace {

// Ends the run with one line that any CI system can read.
class Tally final : public Catch::TestEventListenerBase {
 public:
  using TestEventListenerBase::TestEventListenerBase;

  void testRunEnded(const Catch::TestRunStats& run) override { totals = run.totals.testCases; }

  static inline Catch::Counts totals;
};

}  // namespace

CATCH_REGISTER_LISTENER(Tally)

int main(int argc, char** argv) {
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  terse::SetLogLevel(terse::LogLevel::kError);
  const int result = Catch::Session().run(argc, argv);
  std::cout << Tally::totals.passed << " passed, " << Tally::totals.failed << " failed\n";
  return result;
}
