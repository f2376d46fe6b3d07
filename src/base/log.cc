#include "terse/base/log.h"

#include <array>
#include <memory>

#include <spdlog/async.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "terse/base/text.h"

namespace terse {
namespace {

constexpr size_t kQueuedLines = 1024;

// Destroyed at exit, which writes out the lines that are still queued.
struct Output {
  Output() { logger->set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l %v", spdlog::pattern_time_type::utc); }

  std::shared_ptr<spdlog::details::thread_pool> writer =
      std::make_shared<spdlog::details::thread_pool>(kQueuedLines, 1);
  std::shared_ptr<spdlog::async_logger> logger = std::make_shared<spdlog::async_logger>(
      "terse", std::make_shared<spdlog::sinks::stderr_sink_st>(), writer,
      spdlog::async_overflow_policy::overrun_oldest);
};

spdlog::logger& Logger() {
  static const Output output;
  return *output.logger;
}

spdlog::level::level_enum ToSpdlog(LogLevel level) {
  constexpr std::array kLevels = {spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                                  spdlog::level::err, spdlog::level::off};
  return kLevels.at(static_cast<size_t>(level));
}

}  // namespace

void SetLogLevel(LogLevel level) { Logger().set_level(ToSpdlog(level)); }

void Log(LogLevel level, std::string_view message) {
  if (!Logger().should_log(ToSpdlog(level))) return;
  const std::string line = Printable(message);
  Logger().log(ToSpdlog(level), spdlog::string_view_t(line));
}

}  // namespace terse
