// What must hold for any text given as an alias or a path. Shared by the tests and the fuzzer.
#pragma once

#include <string>
#include <string_view>

#include "terse/base/text.h"
#include "terse/links/destination.h"
#include "terse/links/name.h"

namespace terse::links {

// The name that the server sees when a browser opens the short link, pasted before `trailer`.
inline std::string NameVisited(std::string_view name, std::string_view trailer = {}) {
  const StatusOr<Destination> url =
      ParseDestination(StrFormat("https://s.example/%s%s", name, trailer));
  if (!url.ok()) return {};
  std::string buffer;
  return std::string(NameInPath(WebAddressOf(url->location()).value().path, buffer));
}

// The first promise that does not hold for `text`; empty if all do.
inline std::string_view BrokenNameInvariant(std::string_view text) {
  std::string buffer;
  const std::string path = '/' + std::string(text);
  const std::string asked(NameInPath(path, buffer));
  const std::string encoded = '/' + PercentEncode(asked);
  if (NameInPath(encoded, buffer) != asked) return "a path is stripped all at once";

  const StatusOr<std::string> name = CheckAlias(text);
  if (!name.ok()) return absl::IsFailedPrecondition(name.status()) ? "" : "a refusal is Invalid";
  if (!CountCodePoints(*name) || Printable(*name) != *name) return "a name is printable UTF-8";
  if (Folded(*name).empty()) return "a name does not fold to what bad UTF-8 does";
  for (const std::string_view trailer : {"", "/", ".", ")!", "?fbclid=x", "。"}) {
    if (NameVisited(*name, trailer) != *name) return "a name can be visited";
  }
  if (Folded(NameVisited(text)) != Folded(*name)) return "an alias can be visited as it was typed";
  return {};
}

}  // namespace terse::links
