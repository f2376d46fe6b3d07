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

// A visit that outlives its call.
struct Redirector::Waiting {
  std::string name;
  clicks::Visit visit;
  std::string user_agent;
  std::string referer;
  http::Responder respond;
  bool alias_will_do = false;  // It found an alias, and waits only in case a code fits better.
};

Redirector::Redirector(links::Resolver& resolver, clicks::ClickService& clicks,
                       cluster::Cluster* cluster, Options options, const Clock& clock)
    : resolver_(resolver),
      lookup_(resolver),
      cluster_(cluster),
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
  if (cluster_ != nullptr && cluster_->phase() == cluster::Phase::kEmpty) {
    Show(Page::kUnavailable, exchange.response());
    return;
  }
  const std::string_view name = links::NameInPath(request.path, name_buffer_);
  clicks::Visit visit = Describe(request);
  bool doubtful = false;
  bool provisional = false;
  const bool in_memory = lookup_.Find(name, [&](const links::Route& route) {
    visit.link = route.id;
    provisional = route.provisional;
    doubtful = IsDoubtful(name, route, visit.time);
    if (!doubtful && Answer(route, visit.time, exchange.response())) recorder_.Record(visit);
  });
  if (in_memory && !doubtful) return;
  Waiting waiting{
      std::string(name), visit,      std::string(visit.user_agent), std::string(visit.referer),
      exchange.Defer(),  provisional};
  if (doubtful) {
    CatchUp(std::move(waiting));
  } else {
    Load(std::move(waiting), /*caught_up=*/false);
  }
}

bool Redirector::IsDoubtful(std::string_view name, const links::Route& route, Time now) const {
  if (cluster_ == nullptr) return false;
  if (route.id == 0) return links::CouldBeName(name);
  return route.provisional || route.location.empty() ||
         route.window.StateAt(now) != links::State::kActive;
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

void Redirector::Load(Waiting waiting, bool caught_up) {
  const std::string name = waiting.name;
  auto loaded = [this, caught_up,
                 waiting = std::move(waiting)](const StatusOr<links::Route>& route) mutable {
    if (caught_up || waiting.alias_will_do || !route.ok() ||
        !IsDoubtful(waiting.name, *route, clock_.Now())) {
      Finish(waiting, route);
      return;
    }
    waiting.alias_will_do = route->provisional;
    CatchUp(std::move(waiting));
  };
  resolver_.Load(name, std::move(loaded), caught_up);
}

void Redirector::CatchUp(Waiting waiting) {
  cluster_->CatchUp([this, waiting = std::move(waiting)](const Status& caught_up) mutable {
    if (caught_up.ok() || waiting.alias_will_do) {
      Load(std::move(waiting), caught_up.ok());
    } else {
      Finish(waiting, caught_up);
    }
  });
}

void Redirector::Finish(Waiting& waiting, const StatusOr<links::Route>& route) {
  http::Response response;
  clicks::Visit& visit = waiting.visit;
  visit.time = clock_.Now();
  if (!route.ok()) {
    if (absl::IsDataLoss(route.status())) LogError(MessageOf(route.status()));
    Show(Page::kUnavailable, response);
  } else if (Answer(*route, visit.time, response)) {
    visit.link = route->id;
    visit.user_agent = waiting.user_agent;
    visit.referer = waiting.referer;
    const std::scoped_lock lock(late_mutex_);
    late_recorder_.Record(visit);
  }
  waiting.respond(std::move(response));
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
