// Where a visit came from. Neither function allocates.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "terse/base/ip_address.h"

namespace terse::visitors {

bool IsTrusted(std::span<const IpNetwork> proxies, const IpAddress& address);

// The visitor behind a trusted `peer`: the last address in X-Forwarded-For that is not itself a
// trusted proxy. `forwarded_for` has that header's lines, in order. No address if that entry is
// not one.
IpAddress ForwardedClient(std::span<const IpNetwork> proxies, const IpAddress& peer,
                          std::span<const std::string_view> forwarded_for);

// The part of a Referer that names its host, as it is written there; empty if there is none.
std::string_view ReferrerHost(std::string_view referer);
// That host as it is counted: in lower case, without a dot at its end. Nothing if it is no host
// name or IP address. This one may allocate.
std::optional<std::string> CanonicalHost(std::string_view host);

}  // namespace terse::visitors
