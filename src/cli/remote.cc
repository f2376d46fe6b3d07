#include "cli/remote.h"

#include <algorithm>
#include <iostream>
#include <utility>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "terse/base/text.h"
#include "terse/http/listener.h"
#include "terse/links/destination.h"

namespace terse::cli {
namespace {

StatusOr<http::Origin> ParseOrigin(const std::string& url) {
  const auto parsed = links::ParseDestination(url);
  const auto address = parsed.ok() ? links::WebAddressOf(parsed->location()) : std::nullopt;
  if (!address || address->path != "/") {
    return Invalid(StrFormat("--server: %s is not a URL such as https://s.example", Quote(url)));
  }
  const bool tls = EqualsIgnoringCase(parsed->location().substr(0, 6), "https:");
  std::string host = address->host;
  std::erase_if(host, [](char c) { return c == '[' || c == ']'; });
  return http::Origin{tls, host, address->port.value_or(tls ? 443 : 80)};
}

StatusOr<http::ClientResponse> FetchRemote(const std::string& url, http::ClientRequest request) {
  TERSE_ASSIGN(const http::Origin origin, ParseOrigin(url));
  const std::string key(Trim(EnvironmentVariable("TERSE_API_KEY").value_or("")));
  if (key.empty() || Printable(key) != key) {
    return Invalid("--server needs an API key in the variable TERSE_API_KEY");
  }
  request.headers.emplace_back("Authorization", "Bearer " + key);
  return http::Fetch(origin, request);
}

StatusOr<http::ClientResponse> FetchLocal(const ConfigFlags& flags,
                                          const http::ClientRequest& request) {
  TERSE_ASSIGN(const std::string socket, node::FindSocket(flags.Sources()));
  StatusOr<Descriptor> connection = http::ConnectUnix(socket);
  if (connection.ok()) return http::Fetch(*std::move(connection), request);
  return Unavailable(
      StrFormat("%s. Is `terse serve` running? Say where with --data-dir, --config "
                "or --server",
                MessageOf(connection.status())));
}

StatusOr<http::ClientResponse> Send(const Remote& remote, http::ClientRequest request) {
  const bool told_where = remote.server || remote.config.file || remote.config.data_dir;
  const std::optional<std::string> url =
      told_where ? remote.server : EnvironmentVariable("TERSE_SERVER");
  const bool streams = request.on_body != nullptr;
  TERSE_ASSIGN(http::ClientResponse response,
               url ? FetchRemote(*url, std::move(request)) : FetchLocal(remote.config, request));
  if (response.status == 204 || (streams && response.status == 200)) response.body = "{}";
  return response;
}

StatusOr<json::object> ReplyOf(const http::ClientResponse& response) {
  json::error_code error;
  json::value reply = json::parse(response.body, error);
  if (!reply.is_object()) {
    return Unavailable(StrFormat("the server answered %d, and not with JSON", response.status));
  }
  if (response.status >= 300) return Invalid(TextOf(reply.get_object(), "detail"));
  return std::move(reply.get_object());
}

}  // namespace

void Remote::AddTo(Command& command) {
  config.AddLocation(command);
  command.Option("--server", "URL", server, "Use this server, with TERSE_API_KEY (or TERSE_SERVER)")
      .Flag("--json", as_json, "Print the server's JSON");
}

StatusOr<json::object> Remote::Call(http::ClientRequest request) const {
  TERSE_ASSIGN(const http::ClientResponse response, Send(*this, std::move(request)));
  return ReplyOf(response);
}

Status Remote::Download(const std::string& target) const {
  http::ClientRequest request = Request("GET", target);
  request.on_body = [](std::string_view piece) { std::cout << piece; };
  return Call(std::move(request)).status();
}

Status Remote::Run(http::ClientRequest request, const Printer& for_people) const {
  return Show(std::move(request), for_people).status();
}

StatusOr<json::object> Remote::Show(http::ClientRequest request, const Printer& for_people) const {
  TERSE_ASSIGN(const http::ClientResponse response, Send(*this, std::move(request)));
  TERSE_ASSIGN(json::object reply, ReplyOf(response));
  if (as_json) {
    std::cout << Trim(response.body) << '\n';  // Boost.JSON would write 0.08 as 8E-2.
  } else {
    for_people(reply);
  }
  return reply;
}

Status Remote::List(const std::string& target, size_t limit,
                    std::span<const Column> columns) const {
  constexpr size_t kPageItems = 1'000;
  ListPrinter printer(columns, as_json);
  std::string cursor;
  do {
    const std::string page_target = StrFormat("%s&limit=%d&cursor=%s", target,
                                              std::min(kPageItems, limit), PercentEncode(cursor));
    TERSE_ASSIGN(json::object page, Call(Request("GET", page_target)));
    if (!page["items"].is_array()) return Unavailable("the server did not answer with a list");
    printer.Add(page["items"].get_array());
    limit -= std::min(limit, page["items"].get_array().size());
    cursor = TextOf(page, "next_cursor");
  } while (!cursor.empty() && limit > 0);
  printer.Finish(cursor);
  return OkStatus();
}

void ListLength::AddTo(Command& command) {
  command.Option("--limit", "N", limit, "How many at most (default: 50)")
      .Flag("--all", all, "Every one");
}

StatusOr<size_t> ListLength::Limit() const {
  const size_t count = all ? SIZE_MAX : ParseUnsigned(limit.value_or("50")).value_or(0);
  if (count == 0) return Invalid("--limit: must be a whole number from 1");
  return count;
}

std::string Target(std::string path, const Parameters& parameters) {
  path += '?';
  for (const auto& [name, value] : parameters) {
    if (value) path += StrFormat("&%s=%s", name, PercentEncode(*value));
  }
  return path;
}

http::ClientRequest Request(std::string method, std::string target) {
  return {.method = std::move(method), .target = std::move(target), .headers = {}, .body = {}};
}

http::ClientRequest Request(std::string method, std::string target, const json::object& body) {
  http::ClientRequest request = Request(std::move(method), std::move(target));
  request.headers.emplace_back("Content-Type", "application/json");
  request.body = json::serialize(body);
  return request;
}

}  // namespace terse::cli
