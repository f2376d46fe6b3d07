// How a command reaches the running server.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include <boost/json/value.hpp>

#include "cli/config_flags.h"
#include "cli/output.h"
#include "terse/http/client.h"

namespace terse::cli {

struct Remote {
  using Printer = std::function<void(const json::object& reply)>;

  // --config, --data-dir, --server and --json.
  void AddTo(Command& command);

  // The reply, which is empty for 204. A problem document becomes an error with its detail.
  StatusOr<json::object> Call(http::ClientRequest request) const;
  // Calls, then prints the reply: as it is with --json, else with `for_people`.
  Status Run(http::ClientRequest request, const Printer& for_people) const;
  // Prints a list as a table or as one JSON page, following `next_cursor` up to `limit` items.
  // It holds one page at a time. `target` has a query, perhaps an empty one.
  Status List(const std::string& target, size_t limit, std::span<const Column> columns) const;

  ConfigFlags config;
  std::optional<std::string> server;
  bool as_json = false;
};

http::ClientRequest Request(std::string method, std::string target);
http::ClientRequest Request(std::string method, std::string target, const json::object& body);

}  // namespace terse::cli
