#include "redirect/caching.h"

#include <algorithm>

#include <absl/hash/hash.h>

namespace terse::redirect {

void AppendCacheControl(std::string& headers, const links::Route& route, const Options& options,
                        Time now) {
  using std::chrono::floor;
  using std::chrono::seconds;
  seconds fresh(route.cache_seconds.value_or(options.cache_seconds));
  seconds stale = floor<seconds>(options.stale_if_error);
  // Up to a tenth shorter, so that copies made together do not come back together.
  if (fresh.count() >= 10) {
    fresh -= seconds(absl::HashOf(route.id, UnixMillis(now)) % ((fresh.count() / 10) + 1));
  }
  if (route.window.expires_at) {
    const seconds left = floor<seconds>(*route.window.expires_at - now);
    fresh = std::min(fresh, left);
    stale = std::min(stale, left - fresh);
  }
  if (fresh.count() == 0) {
    headers += "Cache-Control: no-store\r\n";
    return;
  }
  headers.append("Cache-Control: public, max-age=").append(std::to_string(fresh.count()));
  if (stale.count() > 0) headers.append(", stale-if-error=").append(std::to_string(stale.count()));
  headers += "\r\n";
}

}  // namespace terse::redirect
