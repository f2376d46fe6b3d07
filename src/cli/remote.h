// How a command reaches the running server.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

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
  // Copies the reply to standard output as it arrives.
  Status Download(const std::string& target) const;
  // Calls, then prints the reply: as it is with --json, else with `for_people`.
  Status Run(http::ClientRequest request, const Printer& for_people) const;
  // The same, and returns the reply.
  StatusOr<json::object> Show(http::ClientRequest request, const Printer& for_people) const;
  // Prints a list as a table or as one JSON page, following `next_cursor` up to `limit` items.
  // It holds one page at a time. `target` comes from Target.
  Status List(const std::string& target, size_t limit, std::span<const Column> columns) const;

  ConfigFlags config;
  std::optional<std::string> server;
  bool as_json = false;
};

// --limit and --all.
struct ListLength {
  void AddTo(Command& command);
  StatusOr<size_t> Limit() const;

  std::optional<std::string> limit;
  bool all = false;
};

// `path` with a query of those parameters that have a value.
using Parameters = std::vector<std::pair<std::string_view, std::optional<std::string>>>;
std::string Target(std::string path, const Parameters& parameters);

http::ClientRequest Request(std::string method, std::string target);
http::ClientRequest Request(std::string method, std::string target, const json::object& body);

}  // namespace terse::cli
