// The two usual ways to build a shortener on nginx.
#pragma once

#include <memory>
#include <span>

#include "load/links.h"
#include "servers/server.h"

namespace terse::bench {

inline constexpr const char* kNginxProgram = "/usr/sbin/nginx";
inline constexpr const char* kRedisProgram = "redis-server";

// Every link in a `map`, and a buffered log of the clicks.
StatusOr<std::unique_ptr<Server>> StartNginxMap(Site site, std::span<const Link> links);

// Lua that reads each link from Redis and counts the click there.
StatusOr<std::unique_ptr<Server>> StartNginxRedis(Site site, std::span<const Link> links);

}  // namespace terse::bench
