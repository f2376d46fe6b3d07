#include "terse/http/address.h"

#include <arpa/inet.h>

#include <array>

#include "terse/base/text.h"

namespace terse::http {

StatusOr<ListenAddress> ListenAddress::Parse(std::string_view text) {
  const size_t colon = text.rfind(':');
  const std::optional<uint64_t> port = ParseUnsigned(text.substr(colon + 1));
  if (colon == std::string_view::npos || !port || *port > UINT16_MAX) {
    return Invalid(Quote(text) + " is not HOST:PORT, such as 127.0.0.1:8080 or [::1]:8080");
  }
  std::string host(text.substr(0, colon));
  if (EqualsIgnoringCase(host, "localhost")) host = "127.0.0.1";
  const int family = host.starts_with('[') && host.ends_with(']') ? AF_INET6 : AF_INET;
  if (family == AF_INET6) host = host.substr(1, host.size() - 2);
  in6_addr binary{};
  std::array<char, INET6_ADDRSTRLEN> shortest{};
  if (inet_pton(family, host.c_str(), &binary) != 1) {
    return Invalid(Quote(host) + " is not an IP address; 0.0.0.0 or [::] stands for all of them");
  }
  return ListenAddress{inet_ntop(family, &binary, shortest.data(), shortest.size()),
                       static_cast<uint16_t>(*port)};
}

std::string ListenAddress::ToString() const {
  if (host.find(':') != std::string::npos) return StrFormat("[%s]:%d", host, port);
  return StrFormat("%s:%d", host, port);
}

}  // namespace terse::http
