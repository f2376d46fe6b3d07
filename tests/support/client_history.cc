#include "support/client_history.h"

#include <map>
#include <set>

#include "terse/base/status.h"

namespace terse::testing {
namespace {

bool Honours(Promise promise, bool happened) {
  return promise == Promise::kPossible || happened == (promise == Promise::kBinding);
}

// Null if nothing is. `link` is null if the link is not there.
const char* WhatIsWrong(const LinkHistory& history, const FinalLink* link) {
  if (link == nullptr) {
    const bool promised =
        history.created == Promise::kBinding || history.edited == Promise::kBinding;
    return promised && history.deleted == Promise::kNone ? "is lost" : nullptr;
  }
  if (history.created == Promise::kNone) return "was refused, and exists";
  if (history.deleted == Promise::kBinding) return "was deleted, and is back";
  if (!history.code.empty() && link->code != history.code) return "has lost its name";
  if (!Honours(history.edited, link->edited)) return "is not as it was edited";
  if (link->clicks > 1) return "has a click that counts twice";
  if (!Honours(history.clicked, link->clicks == 1)) return "is not as it was clicked";
  return nullptr;
}

}  // namespace

std::vector<std::string> BrokenPromises(const std::vector<LinkHistory>& histories,
                                        const std::vector<FinalLink>& links) {
  std::vector<std::string> broken;
  const auto report = [&](const auto& link, const char* what) {
    broken.push_back(StrFormat("%s (%s) %s", link.title, link.code, what));
  };
  std::map<std::string, const FinalLink*> unexplained;
  std::set<std::string> names;
  for (const FinalLink& link : links) {
    if (!unexplained.emplace(link.title, &link).second) report(link, "was created twice");
    if (!names.insert(link.code).second) report(link, "shares its name");
  }
  for (const LinkHistory& history : histories) {
    const auto found = unexplained.extract(history.title);
    const char* wrong = WhatIsWrong(history, found ? found.mapped() : nullptr);
    if (wrong != nullptr) report(history, wrong);
  }
  for (const auto& [title, link] : unexplained) report(*link, "was never created");
  return broken;
}

}  // namespace terse::testing
