#include <utility>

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
constexpr size_t kTypicalLinkBytes = 640;

http::Response LinkResponse(int status, const Services& services, const Link& link) {
  http::JsonWriter json(kTypicalLinkBytes);
  WriteLink(json, services, link);
  http::Response response = JsonResponse(status, json.Take());
  response.AddHeader("ETag", '"' + FormatId(link.version) + '"');
  return response;
}

int StatusOf(const Created& created, Ack ack) {
  if (created.reused) return 200;
  return ack == Ack::kMemory && !created.link.chosen ? 202 : 201;
}

http::Response CreatedResponse(const Services& services, const Outcomes& outcomes, Ack ack) {
  const StatusOr<Created>& outcome = outcomes.front();
  if (!outcome.ok()) return http::Problem(outcome.status());
  http::Response response = LinkResponse(StatusOf(*outcome, ack), services, outcome->link);
  if (!outcome->reused) {
    response.AddHeader("Location", "/api/v1/links/" + PercentEncode(outcome->link.name));
  }
  return response;
}

http::Response BatchResponse(const Services& services, const Outcomes& outcomes, Ack ack) {
  http::JsonWriter json(outcomes.size() * kTypicalLinkBytes);
  json.BeginObject().Name("results").BeginArray();
  for (const StatusOr<Created>& outcome : outcomes) {
    const int status =
        outcome.ok() ? StatusOf(*outcome, ack) : http::HttpStatusOf(outcome.status());
    json.BeginObject().Field("status", status);
    if (outcome.ok()) {
      WriteLink(json.Name("link"), services, outcome->link);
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
    const auto reply = [services = services_, render, ack = request_.ack](
                           const Outcomes& outcomes) { return render(*services, outcomes, ack); };
    services_->links.Create(std::move(request_), WhenDone(std::move(respond), reply));
  }

 private:
  Creation(const Call& call, std::optional<Ack> ack, std::string_view key)
      : services_(&call.services),
        request_{call.caller, {}, ack.value_or(call.services.default_ack), std::string(key)},
        asked_for_memory_(ack == Ack::kMemory) {}

  const Services* services_;
  links::CreateRequest request_;
  bool asked_for_memory_;
};

Status CheckDomainParameter(const Call& call) {
  return CheckDomain(call.query.Get("domain").value_or(""),
                     call.services.links.options().public_url);
}

StatusOr<links::LinkSelector> SelectForChange(const Call& call) {
  TERSE_TRY(CheckDomainParameter(call));
  TERSE_TRY(call.RequireDiskAck());
  links::LinkSelector selector{.name = call.parameter, .versions = {}};
  const std::string_view tags = call.request.header(http::Header::kIfMatch);
  if (tags.empty() || tags == "*") return selector;
  // Splitting at quotes also takes a tag that a proxy has marked weak, or a shell has unquoted.
  selector.versions.emplace();
  for (const std::string_view part : Split(tags, '"')) {
    if (const auto version = ParseId(part)) selector.versions->push_back(*version);
  }
  return selector;
}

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

Status ListLinks(Call& call) {
  TERSE_TRY(CheckDomainParameter(call));
  TERSE_ASSIGN(const PageRequest request, call.ReadPageRequest());
  std::optional<std::string> tag;
  if (const auto given = Trim(call.query.Get("tag").value_or("")); !given.empty()) tag = given;
  return call.ReplyFromWorker([&services = call.services, request,
                               tag = std::move(tag)]() -> StatusOr<http::Response> {
    TERSE_ASSIGN(const Page<Link> page, services.links.List(tag, request));
    return PageResponse(
        page, [&](http::JsonWriter& json, const Link& link) { WriteLink(json, services, link); });
  });
}

Status GetLink(Call& call) {
  TERSE_TRY(CheckDomainParameter(call));
  return call.ReplyFromWorker(
      [&services = call.services, name = call.parameter]() -> StatusOr<http::Response> {
        TERSE_ASSIGN(const Link link, services.links.Get(name));
        return LinkResponse(200, services, link);
      });
}

Status EditLink(Call& call) {
  TERSE_ASSIGN(links::LinkSelector selector, SelectForChange(call));
  TERSE_ASSIGN(links::ContentPatch patch, ParsePatch(call.request.body));
  const auto render = [&services = call.services](const Link& link) {
    return LinkResponse(200, services, link);
  };
  call.services.links.Edit(std::move(selector), std::move(patch), call.ReplyWhenDone(render));
  return OkStatus();
}

Status DeleteLink(Call& call) {
  TERSE_ASSIGN(links::LinkSelector selector, SelectForChange(call));
  call.services.links.Delete(std::move(selector), call.ReplyWhenDone(NoContent));
  return OkStatus();
}

}  // namespace terse::api
