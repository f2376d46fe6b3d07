#include "terse/api/api.h"

#include <algorithm>
#include <utility>

#include "api/call.h"
#include "api/routes.h"
#include "terse/base/text.h"
#include "terse/base/units.h"

namespace terse::api {
namespace {

// Clients send "{}" and the like to routes that take no body.
constexpr size_t kIgnoredBodyBytes = kKiB;

struct Match {
  const Route* route = nullptr;
  std::string parameter;
};

Match FindRoute(const http::Request& request) {
  const std::string_view method = request.method == "HEAD" ? "GET" : request.method;
  for (const Route& route : Routes()) {
    if (route.method != method) continue;
    if (auto parameter = http::MatchPath(route.pattern, request.path)) {
      return {&route, *std::move(parameter)};
    }
  }
  return {};
}

http::Response ExplainNoRoute(const http::Request& request) {
  std::string allowed;
  for (const Route& route : Routes()) {
    if (!http::MatchPath(route.pattern, request.path)) continue;
    allowed.append(allowed.empty() ? "" : ", ").append(route.method);
    if (route.method == "GET") allowed += ", HEAD";
  }
  if (allowed.empty()) {
    return http::Problem(404, StrFormat("there is no route %s; /api/v1/openapi.json lists them all",
                                        Quote(request.path)));
  }
  http::Response refusal = http::Problem(405, "this route takes " + allowed);
  refusal.AddHeader("Allow", allowed);
  return refusal;
}

StatusOr<accounts::Caller> Identify(const Services& services, const http::Request& request) {
  if (request.local) return accounts::Caller::Admin();
  constexpr std::string_view kScheme = "Bearer ";
  const std::string_view credentials = request.header(http::Header::kAuthorization);
  if (!EqualsIgnoringCase(credentials.substr(0, kScheme.size()), kScheme)) {
    return Unauthenticated("send an API key in the header Authorization: Bearer KEY");
  }
  return services.keys.Authenticate(Trim(credentials.substr(kScheme.size())));
}

// The checks that need no body.
StatusOr<accounts::Caller> Admit(const Services& services, const Route& route,
                                 const http::Request& request) {
  accounts::Caller caller;
  if (route.scope) {
    TERSE_ASSIGN(caller, Identify(services, request));
    if (!caller.scopes.Allow(*route.scope)) {
      const auto* needed =
          std::ranges::find(accounts::kScopeNames, *route.scope, &accounts::ScopeName::scope);
      return Forbidden(StrFormat("the API key lacks the scope \"%s\"", needed->name));
    }
  }
  const size_t limit = std::max(route.max_body_bytes, kIgnoredBodyBytes);
  if (request.body_bytes.value_or(request.body.size()) > limit) {
    return TooLarge("the body is larger than " + FormatSize(limit));
  }
  const std::string_view encoding = request.header(http::Header::kContentEncoding);
  if (!encoding.empty() && !EqualsIgnoringCase(encoding, "identity")) {
    return Malformed("Content-Encoding: a request body may not be compressed");
  }
  return caller;
}

Status Run(const Services& services, Match match, const http::Request& request,
           http::Exchange& exchange) {
  TERSE_ASSIGN(const accounts::Caller caller, Admit(services, *match.route, request));
  TERSE_ASSIGN(http::Query query, http::Query::Parse(request.query, match.route->query));
  Call call{services, request, exchange, caller, std::move(match.parameter), std::move(query)};
  return match.route->handle(call);
}

}  // namespace

void Handle(const Services& services, const http::Request& request, http::Exchange& exchange) {
  Match match = FindRoute(request);
  if (match.route == nullptr) {
    exchange.response() = ExplainNoRoute(request);
  } else if (const Status ran = Run(services, std::move(match), request, exchange); !ran.ok()) {
    exchange.response() = http::Problem(ran);
  }
}

std::optional<http::Response> Screen(const Services& services, const http::Request& head) {
  const Match match = FindRoute(head);
  if (match.route == nullptr) return ExplainNoRoute(head);
  const Status admitted = Admit(services, *match.route, head).status();
  if (admitted.ok()) return std::nullopt;
  return http::Problem(admitted);
}

}  // namespace terse::api
