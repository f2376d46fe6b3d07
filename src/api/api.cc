#include "terse/api/api.h"

#include <algorithm>
#include <utility>

#include "api/call.h"
#include "api/held_request.h"
#include "api/regions.h"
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
  // An empty node knows no key, so only its socket can ask how it is doing.
  const bool needs_keys = route.scope && !request.local;
  TERSE_TRY(
      CheckPhase(services, needs_keys ? std::max(route.needs, Route::Needs::kData) : route.needs));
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
  const Route& route = *match.route;
  TERSE_ASSIGN(const accounts::Caller caller, Admit(services, route, request));
  TERSE_ASSIGN(http::Query query, http::Query::Parse(request.query, route.query));
  Call call{services, request, exchange, caller, std::move(match.parameter), std::move(query)};
  return route.needs == Route::Needs::kRegion ? RunWrite(route, call) : route.handle(call);
}

void Dispatch(const Services& services, Match match, const http::Request& request,
              http::Exchange& exchange) {
  if (match.route == nullptr) {
    exchange.response() = ExplainNoRoute(request);
  } else if (const Status ran = Run(services, std::move(match), request, exchange); !ran.ok()) {
    exchange.response() = http::Problem(ran);
  }
}

// Whether the request names a link, or has a key, that another region may just have made.
bool MayNeedCatchUp(const Services& services, const Match& match, const http::Request& request) {
  if (services.cluster == nullptr || match.route == nullptr || !match.route->scope) return false;
  if (!request.local && request.header(http::Header::kAuthorization).empty()) return false;
  return !match.parameter.empty() || !Identify(services, request).ok();
}

// Passes an answer on, or else catches up with the other regions and runs the request once more.
http::Responder OnceMoreIfEarly(const Services& services, std::string held,
                                http::Responder respond) {
  return [&services, held = std::move(held),
          respond = std::move(respond)](http::Response first) mutable {
    if (!MayBeEarly(first)) return respond(std::move(first));
    services.cluster->CatchUp([&services, held = std::move(held),
                               respond = std::move(respond)](const Status& caught_up) mutable {
      if (!caught_up.ok()) return respond(http::Problem(caught_up));
      const http::Request request = *Release(held);
      RunInto(std::move(respond), [&](http::Exchange& exchange) {
        Dispatch(services, FindRoute(request), request, exchange);
      });
    });
  };
}

}  // namespace

void Handle(const Services& services, const http::Request& request, http::Exchange& exchange) {
  Match match = FindRoute(request);
  if (!MayNeedCatchUp(services, match, request)) {
    Dispatch(services, std::move(match), request, exchange);
    return;
  }
  RunInto(OnceMoreIfEarly(services, Hold(request), exchange.Defer()),
          [&](http::Exchange& first) { Dispatch(services, std::move(match), request, first); });
}

void ServeForwarded(const Services& services, std::string_view request,
                    cluster::Done<std::string> respond) {
  auto encode = [respond = std::move(respond)](const http::Response& response) mutable {
    respond(EncodeResponse(response));
  };
  const std::optional<http::Request> released = Release(request);
  if (!released) return encode(http::Problem(400, "an edge's request is malformed"));
  RunInto(std::move(encode),
          [&](http::Exchange& exchange) { Handle(services, *released, exchange); });
}

std::optional<http::Response> Screen(const Services& services, const http::Request& head) {
  const Match match = FindRoute(head);
  if (match.route == nullptr) return ExplainNoRoute(head);
  const Status admitted = Admit(services, *match.route, head).status();
  if (admitted.ok()) return std::nullopt;
  return http::Problem(admitted);
}

}  // namespace terse::api
