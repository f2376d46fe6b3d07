// Where a server listens.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "terse/base/status.h"

namespace terse::http {

struct ListenAddress {
  // "127.0.0.1:8080", "[::1]:8080" or "localhost:8080". Port 0 takes a free port.
  static StatusOr<ListenAddress> Parse(std::string_view text);

  std::string ToString() const;
  // Whether it stands for every address of the machine.
  bool wildcard() const { return host == "0.0.0.0" || host == "::"; }

  std::string host;  // An IP address, in its shortest form.
  uint16_t port = 0;
};

}  // namespace terse::http
