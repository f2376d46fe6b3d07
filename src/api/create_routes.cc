#include <span>
#include <utility>
#include <vector>

#include "api/call.h"
#include "api/link_json.h"
#include "api/routes.h"
#include "terse/base/text.h"

namespace terse::api {
namespace {

using links::Created;
using links::Link;
using links::Outcomes;
using store::Ack;

constexpr size_t kMaxIdempotencyKeyBytes = 255;

// The totals of the reused links, in order. A new link has none, and needs no read for that.
using Clicks = std::span<const uint64_t>;

uint64_t TakeClicks(const Created& created, Clicks& clicks) {
  return created.reused ? std::exchange(clicks, clicks.subspan(1)).front() : 0;
}

int StatusOf(const Created& created, Ack ack) {
  if (created.reused) return 200;
  return ack == Ack::kMemory && !created.link.chosen ? 202 : 201;
}

http::Response CreatedResponse(const Services& services, const Outcomes& outcomes, Clicks clicks,
                               Ack ack) {
  const StatusOr<Created>& outcome = outcomes.front();
  if (!outcome.ok()) return http::Problem(outcome.status());
  http::Response response =
      LinkResponse(StatusOf(*outcome, ack), services, outcome->link, TakeClicks(*outcome, clicks));
  if (!outcome->reused) {
    response.AddHeader("Location", "/api/v1/links/" + PercentEncode(outcome->link.name));
  }
  return response;
}

http::Response BatchResponse(const Services& services, const Outcomes& outcomes, Clicks clicks,
                             Ack ack) {
  JsonWriter json(outcomes.size() * kTypicalLinkBytes);
  json.BeginObject().Name("results").BeginArray();
  for (const StatusOr<Created>& outcome : outcomes) {
    const int status =
        outcome.ok() ? StatusOf(*outcome, ack) : http::HttpStatusOf(outcome.status());
    json.BeginObject().Field("status", status);
    if (outcome.ok()) {
      WriteLink(json.Name("link"), services, outcome->link, TakeClicks(*outcome, clicks));
    } else {
      json.Name("error").Raw(http::ProblemJson(status, MessageOf(outcome.status())));
    }
    json.EndObject();
  }
  return JsonResponse(200, json.EndArray().EndObject().Take());
}

// A create's options, which outlive its request.
class Creation {
 public:
  using Parser = decltype(&ParseNewLink);
  using Renderer = decltype(&CreatedResponse);

  static StatusOr<Creation> From(const Call& call) {
    TERSE_ASSIGN(const std::optional<Ack> ack, call.ReadAck());
    const std::string_view key = call.request.header(http::Header::kIdempotencyKey);
    if (key.size() > kMaxIdempotencyKeyBytes) {
      return Invalid(
          StrFormat("Idempotency-Key: is longer than %d bytes", kMaxIdempotencyKeyBytes));
    }
    return Creation(call, ack, key);
  }

  void Run(std::string_view body, Parser parse, Renderer render, http::Responder respond) && {
    auto parsed = parse(body, services_->links.options().public_url);
    if (!parsed.ok()) {
      respond(http::Problem(parsed.status()));
      return;
    }
    request_.links = *std::move(parsed);
    for (StatusOr<links::NewLink>& link : request_.links) {
      if (asked_for_memory_ && link.ok() && link->alias) link = MemoryAckRefusal();
    }
    auto done = [services = services_, render, ack = request_.ack,
                 respond = std::move(respond)](StatusOr<Outcomes> outcomes) mutable {
      Reply(*services, render, ack, std::move(outcomes), std::move(respond));
    };
    services_->links.Create(std::move(request_), std::move(done));
  }

 private:
  Creation(const Call& call, std::optional<Ack> ack, std::string_view key)
      : services_(&call.services),
        request_{call.caller, {}, ack.value_or(call.services.default_ack), std::string(key)},
        asked_for_memory_(ack == Ack::kMemory) {}

  static void Reply(const Services& services, Renderer render, Ack ack, StatusOr<Outcomes> outcomes,
                    http::Responder respond) {
    if (!outcomes.ok()) {
      respond(http::Problem(outcomes.status()));
      return;
    }
    std::vector<Link> reused;
    for (const StatusOr<Created>& outcome : *outcomes) {
      if (outcome.ok() && outcome->reused) reused.push_back(outcome->link);
    }
    if (reused.empty()) {
      respond(render(services, *outcomes, {}, ack));
      return;
    }
    RespondFromWorker(services, std::move(respond),
                      [&services, render, ack, outcomes = *std::move(outcomes),
                       reused = std::move(reused)]() -> StatusOr<http::Response> {
                        TERSE_ASSIGN(const auto clicks, services.clicks.TotalsOf(reused));
                        return render(services, outcomes, clicks, ack);
                      });
  }

  const Services* services_;
  links::CreateRequest request_;
  bool asked_for_memory_;
};

}  // namespace

Status CreateLink(Call& call) {
  TERSE_ASSIGN(Creation creation, Creation::From(call));
  std::move(creation).Run(call.request.body, ParseNewLink, CreatedResponse, call.exchange.Defer());
  return OkStatus();
}

// Parsing a batch takes long enough to hold up redirects, so a worker does it.
Status CreateLinks(Call& call) {
  TERSE_ASSIGN(Creation creation, Creation::From(call));
  call.services.workers.Submit([creation = std::move(creation),
                                body = std::string(call.request.body),
                                respond = call.exchange.Defer()](const Status& admitted) mutable {
    if (admitted.ok()) {
      std::move(creation).Run(body, ParseNewLinks, BatchResponse, std::move(respond));
    } else {
      respond(http::Problem(admitted));
    }
  });
  return OkStatus();
}

}  // namespace terse::api
