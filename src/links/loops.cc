#include "links/loops.h"

#include "links/name_index.h"
#include "terse/links/name.h"

namespace terse::links {
namespace {

constexpr int kMaxHops = 10;

}  // namespace

LoopGuard::LoopGuard(std::string_view public_url)
    : own_(WebAddressOf(public_url).value_or(WebAddress())) {}

Status LoopGuard::Check(store::Reader& reader, std::string_view name, bool chosen,
                        std::string_view location) const {
  std::optional<std::string> next = OwnName(location);
  for (int hops = 0; next; ++hops) {
    if (hops == kMaxHops) {
      return Invalid(StrFormat("url: leads through more than %d other short links", kMaxHops));
    }
    const std::optional<StoredLink> link = FindByName(reader, *next);
    // Only a generated code with exactly that spelling keeps a visit from an alias.
    const bool shadowed = link && !link->chosen();
    if (*next == name || (chosen && !shadowed && Folded(*next) == Folded(name))) {
      return Invalid(hops == 0 ? "url: is the short link itself, which would be a loop"
                               : "url: leads back here through other short links, in a loop");
    }
    next = link ? OwnName(link->route().location) : std::nullopt;
  }
  return OkStatus();
}

std::optional<std::string> LoopGuard::OwnName(std::string_view location) const {
  const std::optional<WebAddress> address = WebAddressOf(location);
  if (!address || address->host != own_.host || address->port != own_.port) return std::nullopt;
  std::string buffer;
  return std::string(NameInPath(address->path, buffer));
}

}  // namespace terse::links
