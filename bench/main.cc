// The command line of terse-bench.
#include <cstdio>
#include <exception>

#include <CLI/CLI.hpp>

#include "options.h"
#include "rows/rows.h"
#include "servers/floor.h"

namespace terse::bench {
namespace {

void Declare(CLI::App& app, Options& options) {
  const CLI::Range link_count(1000, 100'000'000);
  app.option_defaults()->always_capture_default();
  app.add_option("--terse", options.terse, "The program to measure")->check(CLI::ExistingFile);
  app.add_option("--only", options.only, "Rows to measure, separated by commas")
      ->delimiter(',')
      ->check(CLI::IsMember(RowNames()))
      ->default_str("all");
  app.add_option("--links", options.links, "Links in each server")->check(link_count);
  app.add_option("--large-links", options.large_links, "Links for the row 'large'")
      ->check(link_count);
  app.add_option("--clicks", options.clicks, "Scales the rows about click analytics")
      ->check(CLI::Range(10'000, 100'000'000));
  app.add_option("--rounds", options.rounds, "Rounds of each comparison")
      ->check(CLI::Range(1, 1000));
  app.add_option("--seconds", options.seconds, "A server's turn in a round; twice that for writes")
      ->check(CLI::Range(0.01, 600.0));
  app.add_option("--temp-dir", options.temp_dir, "Where the servers keep their files, on a disk")
      ->check(CLI::ExistingDirectory);
}

int Finish(const Status& status) {
  if (status.ok()) return 0;
  absl::FPrintF(stderr, "terse-bench: %s\n", MessageOf(status));
  return 1;
}

int Main(int argc, char** argv) {
  CLI::App app("Compares Terse with nginx, Redis and PostgreSQL, and prints a Markdown table.");
  Options options;
  Declare(app, options);

  std::string loop;
  uint16_t port = 0;
  CLI::App* floor = app.add_subcommand("floor", "Answer every request with one constant redirect");
  floor->add_option("loop", loop, "epoll or io_uring")->required();
  floor->add_option("port", port, "On 127.0.0.1")->required();

  CLI11_PARSE(app, argc, argv);
  if (floor->parsed()) return Finish(ServeFloor(loop, port));
  if (options.terse.empty()) return Finish(Invalid("--terse must name the program to measure"));
  return Finish(RunRows(options));
}

}  // namespace
}  // namespace terse::bench

int main(int argc, char** argv) {
  // Catching unwinds the stack, which stops the servers and removes their files.
  try {
    return terse::bench::Main(argc, argv);
  } catch (const std::exception& error) {
    return terse::bench::Finish(terse::Unavailable(error.what()));
  }
}
