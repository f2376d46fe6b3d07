// The floor: a server that answers every read with one constant redirect and parses nothing. What
// it costs is the kernel's share, which no real server can avoid.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "servers/server.h"

namespace terse::bench {

// As long as the average URL.
inline constexpr std::string_view kFloorLocation =
    "https://www.example.com/2024/05/a-constant-destination-that-is-as-long-as-an-average-one"
    "?id=12345678";

inline constexpr std::string_view kEpollLoop = "epoll";
inline constexpr std::string_view kUringLoop = "io_uring";

// False where io_uring is forbidden, or older than Linux 6.1's.
bool UringWorks();
// Serves on `port` with one of the two loops. Returns only on an error.
Status ServeFloor(std::string_view loop, uint16_t port);

// Runs ServeFloor in a process of its own, through this program's `floor` subcommand.
StatusOr<std::unique_ptr<Server>> StartFloor(Site site, std::string_view loop);

}  // namespace terse::bench
