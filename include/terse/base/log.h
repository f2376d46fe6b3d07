// The process's log, on standard error. A call never waits for the output: when lines come faster
// than they can be written, the oldest are dropped.
#pragma once

#include <cstdint>
#include <string_view>

namespace terse {

enum class LogLevel : uint8_t { kDebug, kInfo, kWarning, kError, kSilent };

void SetLogLevel(LogLevel level);
// Control characters in `message` are escaped, so one call is one line.
void Log(LogLevel level, std::string_view message);

inline void LogInfo(std::string_view message) { Log(LogLevel::kInfo, message); }
inline void LogWarning(std::string_view message) { Log(LogLevel::kWarning, message); }
inline void LogError(std::string_view message) { Log(LogLevel::kError, message); }

}  // namespace terse
