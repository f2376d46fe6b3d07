#pragma once

#include <netinet/in.h>

#include <cstring>

#include "terse/base/ip_address.h"

namespace terse::http {

union SocketAddress {
  // No address for any other family.
  IpAddress ip() const {
    IpAddress address;
    if (any.sa_family == AF_INET6) std::memcpy(address.bytes.data(), &v6.sin6_addr, 16);
    if (any.sa_family == AF_INET) {
      address.bytes[10] = address.bytes[11] = 0xFF;
      std::memcpy(&address.bytes[12], &v4.sin_addr, 4);
    }
    return address;
  }

  sockaddr any;
  sockaddr_in v4;
  sockaddr_in6 v6;
};

}  // namespace terse::http
