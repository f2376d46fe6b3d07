#include "terse/redirect/redirector.h"

#include <algorithm>
#include <span>
#include <utility>

#include "redirect/caching.h"
#include "redirect/pages.h"
#include "terse/base/log.h"
#include "terse/http/problem.h"
#include "terse/links/name.h"
#include "terse/visitors/origin.h"

namespace terse::redirect {

Redirector::Redirector(links::Resolver& resolver, clicks::ClickService& clicks, Options options,
                       const Clock& clock)
    : resolver_(resolver),
      lookup_(resolver),
      options_(std::move(options)),
      clock_(clock),
      recorder_(clicks.NewRecorder()),
      late_recorder_(clicks.NewRecorder()) {}

std::optional<http::Response> Redirector::Screen(const http::Request& request) {
  // A visit needs no key, so it must not make the server hold a large body.
  constexpr uint64_t kIgnoredBodyBytes = 1024;
  if (request.method == "GET" || request.method == "HEAD") {
    if (request.body_bytes.value_or(request.body.size()) <= kIgnoredBodyBytes) return std::nullopt;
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
  clicks::Visit visit = Describe(request);
  const bool in_memory = lookup_.Find(name, [&](const links::Route& route) {
    visit.link = route.id;
    if (Answer(route, visit.time, exchange.response())) recorder_.Record(visit);
  });
  if (!in_memory) AnswerFromDisk(name, visit, exchange.Defer());
}

clicks::Visit Redirector::Describe(const http::Request& request) const {
  const auto lines =
      std::span(std::ranges::find_if_not(request.forwarded_for, &std::string_view::empty),
                request.forwarded_for.end());
  const bool believed =
      !lines.empty() && visitors::IsTrusted(options_.trusted_proxies, request.peer);
  return {
      .time = clock_.Now(),
      .address = believed ? visitors::ForwardedClient(options_.trusted_proxies, request.peer, lines)
                          : request.peer,
      // A browser states a purpose only when nobody has clicked.
      .automatic = request.method == "HEAD" || !request.header(http::Header::kPurpose).empty(),
      .forwarding_ignored = !lines.empty() && !believed,
      .user_agent = request.header(http::Header::kUserAgent),
      .referer = request.header(http::Header::kReferer),
  };
}

void Redirector::AnswerFromDisk(std::string_view name, const clicks::Visit& visit,
                                http::Responder respond) {
  auto answer = [this, visit = visit, agent = std::string(visit.user_agent),
                 referer = std::string(visit.referer),
                 respond = std::move(respond)](const StatusOr<links::Route>& route) mutable {
    http::Response response;
    visit.time = clock_.Now();
    if (!route.ok()) {
      if (absl::IsDataLoss(route.status())) LogError(MessageOf(route.status()));
      Show(Page::kUnavailable, response);
    } else if (Answer(*route, visit.time, response)) {
      visit.link = route->id;
      visit.user_agent = agent;
      visit.referer = referer;
      const std::scoped_lock lock(late_mutex_);
      late_recorder_.Record(visit);
    }
    respond(std::move(response));
  };
  resolver_.Load(name, std::move(answer));
}

bool Redirector::Answer(const links::Route& route, Time now, http::Response& response) const {
  if (route.location.empty()) {
    Show(Page::kUnknown, response);
    return false;
  }
  if (const links::State state = route.window.StateAt(now); state != links::State::kActive) {
    Show(state == links::State::kExpired ? Page::kExpired : Page::kScheduled, response);
    return false;
  }
  response.status = route.redirect_status.value_or(options_.status);
  response.AddHeader("Location", route.location);
  AppendCacheControl(response.headers, route, options_, now);
  return true;
}

}  // namespace terse::redirect
