#include "servers/floor.h"

#include "host/sockets.h"

namespace terse::bench {

StatusOr<std::unique_ptr<Server>> StartFloor(Site site, std::string_view loop) {
  auto server = std::make_unique<Server>(std::move(site));
  const uint16_t port = server->port();
  const Command command{
      .arguments = {"/proc/self/exe", "floor", std::string(loop), std::to_string(port)}};
  TERSE_TRY(server->Launch(command, [&] { return IsListening(port); }).status());
  return server;
}

}  // namespace terse::bench
