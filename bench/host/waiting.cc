#include "host/waiting.h"

#include <atomic>
#include <csignal>
#include <cstdio>
#include <thread>

namespace terse::bench {
namespace {

std::atomic<bool> interrupted = false;

}  // namespace

void CatchInterrupts() {
  struct sigaction action = {};
  action.sa_flags = SA_RESTART;
  action.sa_handler = [](int) { interrupted = true; };
  // SIGPIPE too: a reader of the output that goes away must not skip the clean-up.
  for (int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) sigaction(signal, &action, nullptr);
}

Status CheckInterrupt() { return interrupted ? absl::CancelledError("interrupted") : OkStatus(); }

Status WaitFor(std::string_view what, Nanos patience, Nanos interval,
               const std::function<StatusOr<bool>()>& done) {
  const auto deadline = SteadyClock::now() + patience;
  while (SteadyClock::now() < deadline) {
    TERSE_TRY(CheckInterrupt());
    TERSE_ASSIGN(const bool finished, done());
    if (finished) return OkStatus();
    std::this_thread::sleep_for(interval);
  }
  return Unavailable(StrFormat("waited %.0f s for %s", InSeconds(patience), what));
}

void Progress(std::string_view line) {
  static const auto start = SteadyClock::now();
  absl::FPrintF(stderr, "[%5.1f] %s\n", InSeconds(SteadyClock::now() - start), line);
}

}  // namespace terse::bench
