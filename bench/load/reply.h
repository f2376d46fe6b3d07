// Just enough of HTTP/1.1 to check a reply cheaply.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "terse/base/status.h"

namespace terse::bench {

struct Reply {
  uint64_t status = 0;
  std::string_view location;
  std::string_view body;
};

// Removes the first reply from `input`, into which it then points. Nothing if it is incomplete.
// A reply must have a Content-Length.
StatusOr<std::optional<Reply>> TakeReply(std::string_view& input);

// An error that shows `reply` and says what was `expected` in its place.
Status WrongReply(const Reply& reply, std::string_view expected);

}  // namespace terse::bench
