// What holds for every input. Shared by the property test and the fuzz target.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "terse/base/text.h"
#include "terse/links/destination.h"

namespace terse::links {

inline bool IsPrintableAscii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c > ' ' && c <= '~'; });
}

// Says which promise ParseDestination or WebAddressOf breaks for `input`. Empty if none.
inline std::string_view BrokenInvariant(std::string_view input) {
  const std::array<std::string, 1> apps = {"app"};
  const StatusOr<Destination> parsed = ParseDestination(input, apps);
  if (!parsed.ok()) {
    if (!absl::IsFailedPrecondition(parsed.status())) return "a refusal is Invalid";
    const std::string_view message = MessageOf(parsed.status());
    return Printable(message) == message ? "" : "a refusal can be printed";
  }
  const std::string& location = parsed->location();
  if (!IsPrintableAscii(location)) return "the location is printable ASCII";
  if (parsed->encoded == parsed->url) return "the URL is not kept twice";
  if (ParseDestination(parsed->url, apps) != parsed) return "the stored URL parses the same";
  if (ParseDestination(location, apps).value_or(Destination()) != Destination{location, {}}) {
    return "the location is a fixed point";
  }
  const std::optional<WebAddress> address = WebAddressOf(location);
  if (address.has_value() != EqualsIgnoringCase(location.substr(0, 4), "http")) {
    return "exactly the http and https locations have a web address";
  }
  if (address &&
      (address->host.empty() || address->host.ends_with('.') || !address->path.starts_with('/'))) {
    return "a web address has a host and a path";
  }
  return "";
}

}  // namespace terse::links
