// The host of an http or https URL, read as browsers read it.
#pragma once

#include <string>
#include <string_view>

#include "terse/base/status.h"

namespace terse::links {

// The form that a browser would connect to: a lower-case ASCII name, which keeps a trailing dot,
// four decimal numbers, or a compressed IPv6 address in brackets. `text` may be percent-encoded.
// Fails with Invalid for what a browser rejects, and for a name that DNS cannot hold.
StatusOr<std::string> CanonicalHost(std::string_view text);

// The looser check that browsers make for other schemes, whose hosts they do not interpret.
Status CheckOpaqueHost(std::string_view text);

}  // namespace terse::links
