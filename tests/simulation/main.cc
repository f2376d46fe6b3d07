// terse-simulate: runs many seeds, or traces one.
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <iostream>
#include <optional>
#include <string_view>
#include <vector>

#include "simulation/simulation.h"
#include "terse/base/log.h"
#include "terse/base/status.h"
#include "terse/base/text.h"

namespace terse::simulation {
namespace {

constexpr std::string_view kUsage =
    "Usage: terse-simulate --seeds FROM COUNT [--trace] [--keep-going]\n";

struct Arguments {
  uint64_t from = 0;
  uint64_t count = 0;
  bool trace = false;
  bool keep_going = false;
};

std::optional<Arguments> Parse(std::vector<std::string_view> words) {
  const bool trace = std::erase(words, "--trace") > 0;
  const bool keep_going = std::erase(words, "--keep-going") > 0;
  if (words.size() != 3 || words[0] != "--seeds") return std::nullopt;
  const std::optional<uint64_t> from = ParseUnsigned(words[1]);
  const std::optional<uint64_t> count = ParseUnsigned(words[2]);
  if (!from || !count) return std::nullopt;
  return Arguments{*from, *count, trace, keep_going};
}

// Names the seed if it ends the process.
std::string last_words;

extern "C" void SayLastWords(int signal) {
  [[maybe_unused]] const ssize_t written =
      write(STDOUT_FILENO, last_words.data(), last_words.size());
  static_cast<void>(std::signal(signal, SIG_DFL));
  static_cast<void>(std::raise(signal));
}

int Main(const Arguments& arguments) {
  SetLogLevel(LogLevel::kSilent);
  for (const int signal : {SIGSEGV, SIGABRT}) static_cast<void>(std::signal(signal, SayLastWords));
  std::cout << std::unitbuf;
  const auto start = std::chrono::steady_clock::now();
  Outcome total;
  uint64_t failed = 0;
  for (uint64_t seed = arguments.from; seed - arguments.from < arguments.count; ++seed) {
    last_words = StrFormat("seed %d: the process crashed\n", seed);
    const Outcome outcome = Simulate(seed, arguments.trace ? &std::cout : nullptr);
    for (size_t i = 0; i < total.events.size(); ++i) total.events[i] += outcome.events[i];
    total.digest += outcome.digest;
    if (outcome.broken.empty()) continue;
    std::cout << "seed " << seed << ": " << outcome.broken << '\n';
    ++failed;
    if (!arguments.keep_going) return 1;
  }
  for (size_t i = 0; i < total.events.size(); ++i) {
    std::cout << StrFormat("%10d %s\n", total.events[i], kEventWords[i]);
  }
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
  std::cout << StrFormat("%d of %d seeds failed, in %.1f s; digest %016x\n", failed,
                         arguments.count, took.count(), total.digest);
  return failed > 0 ? 1 : 0;
}

}  // namespace
}  // namespace terse::simulation

int main(int argc, char** argv) {
  const auto arguments = terse::simulation::Parse({argv + 1, argv + argc});
  if (arguments) return terse::simulation::Main(*arguments);
  std::cerr << terse::simulation::kUsage;
  return 2;
}
