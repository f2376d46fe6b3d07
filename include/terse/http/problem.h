// Errors as RFC 9457 problem documents: the one place where a Status becomes HTTP.
#pragma once

#include <string>
#include <string_view>

#include "terse/base/status.h"
#include "terse/http/message.h"

namespace terse::http {

int HttpStatusOf(const Status& error);
std::string ProblemJson(int status, std::string_view detail);
Response Problem(int status, std::string_view detail);
Response Problem(const Status& error);

}  // namespace terse::http
