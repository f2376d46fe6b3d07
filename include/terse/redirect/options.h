// How visits are read, and how redirects are sent where a link does not say.
#pragma once

#include <cstdint>
#include <vector>

#include "terse/base/clock.h"
#include "terse/base/ip_address.h"

namespace terse::redirect {

struct Options {
  uint16_t status = 302;
  uint32_t cache_seconds = 0;
  // How long a cache may go on serving a redirect while this server fails.
  Duration stale_if_error = std::chrono::hours(24);
  // Whose X-Forwarded-For is believed.
  std::vector<IpNetwork> trusted_proxies;
};

}  // namespace terse::redirect
