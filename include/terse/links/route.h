// What a visit needs to know about a link.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "terse/links/link.h"

namespace terse::links {

struct Route {
  // The compact form that the hot map holds. The decoded route points into `bytes`.
  void AppendTo(std::string& out) const;
  static Route Decode(std::string_view bytes);

  LinkId id = 0;              // 0: no link has ever had the name.
  std::string_view location;  // Empty: there is no link, or it is deleted.
  Window window;
  std::optional<uint16_t> redirect_status;
  std::optional<uint32_t> cache_seconds;
  // It is an alias in another spelling, and that spelling could be a new code of another region.
  // Such a route is never in the hot map.
  bool provisional = false;
};

}  // namespace terse::links
