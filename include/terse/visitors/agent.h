// What a User-Agent header says about a visitor.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

namespace terse::visitors {

// Only this much of a header is looked at.
inline constexpr size_t kMaxAgentBytes = 1024;

// The numbers are stored, so a list only ever grows at its end. 0 is "unknown" in each.
struct Agent {
  bool operator==(const Agent&) const = default;

  bool bot = false;
  uint8_t device = 0;   // Below 8.
  uint8_t browser = 0;  // Below 64.
  uint8_t system = 0;   // Below 32.
};

// "unknown" also for a number that only a later release knows.
std::string_view DeviceName(uint32_t device);
std::string_view BrowserName(uint32_t browser);
std::string_view SystemName(uint32_t system);

// For one thread at a time. It remembers nothing, so callers cache what they see often.
class AgentClassifier {
 public:
  AgentClassifier();
  ~AgentClassifier();

  Agent Classify(std::string_view user_agent);

 private:
  struct Patterns;
  std::unique_ptr<Patterns> patterns_;
};

}  // namespace terse::visitors
