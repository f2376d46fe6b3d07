#include "terse/base/status.h"

#include <cerrno>
#include <system_error>

namespace terse {

Status SystemError(std::string_view action) {
  return Unavailable(StrFormat("%s: %s", action, std::generic_category().message(errno)));
}

Status Within(std::string_view context, const Status& status) {
  if (status.ok()) return status;
  return {status.code(), StrFormat("%s: %s", context, MessageOf(status))};
}

}  // namespace terse
