#include "load/links.h"

#include <functional>

#include <absl/strings/ascii.h>

namespace terse::bench {
namespace {

constexpr size_t kCodeLength = 7;

size_t HashIgnoringCase(const std::string& code) {
  return std::hash<std::string>()(absl::AsciiStrToLower(code));
}

bool HasDigitAndBothCases(const std::string& code) {
  return std::ranges::any_of(code, absl::ascii_isdigit) &&
         std::ranges::any_of(code, absl::ascii_isupper) &&
         std::ranges::any_of(code, absl::ascii_islower);
}

}  // namespace

double MeanUrlBytes(std::span<const Link> links) {
  size_t bytes = 0;
  for (const Link& link : links) bytes += link.url.size();
  return static_cast<double>(bytes) / static_cast<double>(links.size());
}

void DropCaseTwins(std::vector<Link>& links) {
  absl::flat_hash_set<size_t> seen;
  std::erase_if(links,
                [&](const Link& link) { return !seen.insert(HashIgnoringCase(link.code)).second; });
}

CodeMaker::CodeMaker(std::span<const Link> taken) {
  for (const Link& link : taken) taken_.insert(HashIgnoringCase(link.code));
}

std::string CodeMaker::Next() {
  while (true) {
    std::string code = random_.Token(kBase62, kCodeLength);
    if (HasDigitAndBothCases(code) && taken_.insert(HashIgnoringCase(code)).second) return code;
  }
}

}  // namespace terse::bench
