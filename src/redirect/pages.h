// What a visitor sees instead of a redirect.
#pragma once

#include <cstdint>

#include "terse/http/message.h"

namespace terse::redirect {

enum class Page : uint8_t { kUnknown, kScheduled, kExpired, kUnavailable };

void Show(Page page, http::Response& response);

}  // namespace terse::redirect
