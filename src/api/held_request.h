// A request that outlives its call: to be run again, or on another node.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "terse/http/message.h"

namespace terse::api {

// Keeps what the API reads, and so neither the visitor's address nor its user agent.
std::string Hold(const http::Request& request);
// It points into `held`. Nothing if that is malformed.
std::optional<http::Request> Release(std::string_view held);

// Only for a response that is not streamed.
std::string EncodeResponse(const http::Response& response);
std::optional<http::Response> DecodeResponse(std::string_view bytes);

}  // namespace terse::api
