#pragma once

#include <string>

#include <catch2/catch.hpp>

#include "support/http_client.h"

namespace terse::api {

// Checks that `reply` is a problem document with this status, whose detail has `cause`.
inline void CheckProblem(const testing::Reply& reply, int status, const std::string& cause) {
  INFO(reply.body.substr(0, 300));
  CHECK(reply.status == status);
  CHECK(reply.header("Content-Type") == "application/problem+json");
  CHECK(reply.at("/status") == std::to_string(status));
  CHECK_THAT(reply.at("/detail"), Catch::Contains(cause));
}

}  // namespace terse::api
