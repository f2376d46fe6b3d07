#include "terse/redirect/redirector.h"

#include <utility>

#include "redirect/caching.h"
#include "redirect/pages.h"
#include "terse/base/log.h"
#include "terse/http/problem.h"
#include "terse/links/name.h"

namespace terse::redirect {

std::optional<http::Response> Redirector::Screen(const http::Request& request) {
  // A visit needs no key, so it must not make the server hold a large body.
  constexpr uint64_t kIgnoredBodyBytes = 1024;
  if (request.method == "GET" || request.method == "HEAD") {
    if (request.body_bytes.value_or(0) <= kIgnoredBodyBytes) return std::nullopt;
    return http::Problem(413, "a visit to a short link takes no body");
  }
  http::Response refusal =
      http::Problem(405, "a short link takes GET or HEAD; the API is under /api/v1/");
  refusal.AddHeader("Allow", "GET, HEAD");
  return refusal;
}

void Redirector::Handle(const http::Request& request, http::Exchange& exchange) {
  if (std::optional<http::Response> refusal = Screen(request)) {
    exchange.response() = *std::move(refusal);
    return;
  }
  // Crawlers may follow short links; what they may read is for each destination to say.
  if (request.path == "/robots.txt") {
    exchange.response().SetBody("text/plain", "User-agent: *\nDisallow: /api/\nDisallow: /-/\n");
    return;
  }
  const std::string_view name = links::NameInPath(request.path, name_buffer_);
  if (lookup_.Find(name, [&](const links::Route& route) { Answer(route, exchange.response()); })) {
    return;
  }
  resolver_.Load(name, [this, respond = exchange.Defer()](const auto& route) mutable {
    http::Response response;
    if (route.ok()) {
      Answer(*route, response);
    } else {
      if (absl::IsDataLoss(route.status())) LogError(MessageOf(route.status()));
      Show(Page::kUnavailable, response);
    }
    respond(std::move(response));
  });
}

void Redirector::Answer(const links::Route& route, http::Response& response) const {
  const bool timed = route.window.bounded() || route.cache_seconds || options_.cache_seconds > 0;
  const Time now = timed ? clock_.Now() : Time();
  const links::State state = route.window.StateAt(now);
  if (route.location.empty()) {
    Show(Page::kUnknown, response);
  } else if (state != links::State::kActive) {
    Show(state == links::State::kExpired ? Page::kExpired : Page::kScheduled, response);
  } else {
    response.status = route.redirect_status.value_or(options_.status);
    response.AddHeader("Location", route.location);
    AppendCacheControl(response.headers, route, options_, now);
  }
}

}  // namespace terse::redirect
