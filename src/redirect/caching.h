// What a redirect tells browsers and CDNs.
#pragma once

#include <string>

#include "terse/base/clock.h"
#include "terse/links/route.h"
#include "terse/redirect/options.h"

namespace terse::redirect {

// Appends the Cache-Control line for a link that is active at `now`. Neither a fresh nor a stale
// copy may be served past the link's expiry.
void AppendCacheControl(std::string& headers, const links::Route& route, const Options& options,
                        Time now);

}  // namespace terse::redirect
