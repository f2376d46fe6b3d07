#include <utility>

#include "api/call.h"
#include "api/link_json.h"
#include "api/routes.h"
#include "terse/base/text.h"

namespace terse::api {
namespace {

using links::Link;

StatusOr<http::Response> ShowLink(const Services& services, const Link& link) {
  TERSE_ASSIGN(const auto clicks, services.clicks.TotalsOf({&link, 1}));
  return LinkResponse(200, services, link, clicks.front());
}

Status ListNewest(const Call& call) {
  TERSE_ASSIGN(const PageRequest request, call.ReadPageRequest());
  return call.ReplyFromWorker(
      [&services = call.services, request, tag = call.ReadTag()]() -> StatusOr<http::Response> {
        TERSE_ASSIGN(const Page<Link> page, services.links.List(tag, request));
        TERSE_ASSIGN(const auto clicks, services.clicks.TotalsOf(page.items));
        JsonWriter json = BeginPage();
        for (size_t i = 0; i < clicks.size(); ++i)
          WriteLink(json, services, page.items[i], clicks[i]);
        return EndPage(json, page.next);
      });
}

Status ListMostClicked(const Call& call) {
  TERSE_ASSIGN(const auto request, call.ReadPageRequest<clicks::Score>());
  return call.ReplyFromWorker(
      [&services = call.services, request, tag = call.ReadTag()]() -> StatusOr<http::Response> {
        TERSE_ASSIGN(const auto page, services.clicks.Rank(tag, request));
        JsonWriter json = BeginPage();
        for (const auto& [link, clicks] : page.items) WriteLink(json, services, link, clicks);
        return EndPage(json, page.next);
      });
}

StatusOr<links::LinkSelector> SelectForChange(const Call& call) {
  TERSE_TRY(call.CheckDomainParameter());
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

Status ListLinks(Call& call) {
  TERSE_TRY(call.CheckDomainParameter());
  const std::string_view sort = call.query.Get("sort").value_or("created");
  if (sort == "created") return ListNewest(call);
  return sort == "clicks" ? ListMostClicked(call) : Invalid("sort: must be created or clicks");
}

Status GetLink(Call& call) {
  TERSE_TRY(call.CheckDomainParameter());
  return call.ReplyFromWorker(
      [&services = call.services, name = call.parameter]() -> StatusOr<http::Response> {
        TERSE_ASSIGN(const Link link, services.links.Get(name));
        return ShowLink(services, link);
      });
}

Status EditLink(Call& call) {
  TERSE_ASSIGN(links::LinkSelector selector, SelectForChange(call));
  TERSE_ASSIGN(links::ContentPatch patch, ParsePatch(call.request.body));
  auto done = [&services = call.services,
               respond = call.exchange.Defer()](StatusOr<Link> link) mutable {
    if (!link.ok()) {
      respond(http::Problem(link.status()));
      return;
    }
    RespondFromWorker(services, std::move(respond),
                      [&services, link = *std::move(link)] { return ShowLink(services, link); });
  };
  call.services.links.Edit(std::move(selector), std::move(patch), std::move(done));
  return OkStatus();
}

Status DeleteLink(Call& call) {
  TERSE_ASSIGN(links::LinkSelector selector, SelectForChange(call));
  call.services.links.Delete(std::move(selector), call.ReplyWhenDone(NoContent));
  return OkStatus();
}

}  // namespace terse::api
