#include "api/call.h"

#include <charconv>

#include "api/link_json.h"
#include "terse/base/text.h"

namespace terse::api {
namespace {

constexpr size_t kMaxPageItems = 1'000;
constexpr size_t kIdDigits = 16;

bool ParseCursor(std::string_view text, std::optional<uint64_t>& cursor) {
  cursor = ParseId(text);
  return cursor.has_value();
}

bool ParseCursor(std::string_view text, std::optional<clicks::Score>& cursor) {
  const std::optional<uint64_t> clicks = ParseId(text.substr(0, kIdDigits));
  const std::optional<uint64_t> link = clicks ? ParseId(text.substr(kIdDigits)) : std::nullopt;
  if (link) cursor = {*clicks, *link};
  return link.has_value();
}

}  // namespace

void RespondFromWorker(const Services& services, http::Responder respond, Work work) {
  services.workers.Submit(
      [work = std::move(work), respond = std::move(respond)](const Status& admitted) mutable {
        StatusOr<http::Response> response = admitted.ok() ? work() : admitted;
        respond(response.ok() ? *std::move(response) : http::Problem(response.status()));
      });
}

Status Call::Reply(http::Response response) const {
  exchange.response() = std::move(response);
  return OkStatus();
}

Status Call::ReplyFromWorker(Work work) const {
  RespondFromWorker(services, exchange.Defer(), std::move(work));
  return OkStatus();
}

Status Call::ReplyFromReport(StatusOr<http::Response> (*render)(const Services&,
                                                                const cluster::Report&)) const {
  auto reply = [&services = services, render,
                respond = exchange.Defer()](cluster::Report report) mutable {
    RespondFromWorker(
        services, std::move(respond),
        [&services, render, report = std::move(report)] { return render(services, report); });
  };
  if (services.cluster != nullptr) {
    services.cluster->Describe(std::move(reply));
  } else {
    reply(
        {.self = {}, .phase = cluster::Phase::kReady, .voting = true, .warnings = {}, .peers = {}});
  }
  return OkStatus();
}

template <typename Cursor>
StatusOr<PageRequestFrom<Cursor>> Call::ReadPageRequest() const {
  PageRequestFrom<Cursor> page;
  if (const auto limit = query.Get("limit")) {
    page.limit = ParseUnsigned(*limit).value_or(0);
    if (page.limit == 0 || page.limit > kMaxPageItems) {
      return Invalid(StrFormat("limit: must be from 1 to %d", kMaxPageItems));
    }
  }
  const std::string_view cursor = query.Get("cursor").value_or("");
  if (!cursor.empty() && !ParseCursor(cursor, page.first)) {
    return Invalid("cursor: must be the next_cursor of an earlier page");
  }
  return page;
}
template StatusOr<PageRequest> Call::ReadPageRequest() const;
template StatusOr<PageRequestFrom<clicks::Score>> Call::ReadPageRequest() const;

std::optional<std::string> Call::ReadTag() const {
  const std::string_view tag = Trim(query.Get("tag").value_or(""));
  return tag.empty() ? std::nullopt : std::optional<std::string>(tag);
}

Status Call::CheckDomainParameter() const {
  return CheckDomain(query.Get("domain").value_or(""), services.links.options().public_url);
}

StatusOr<std::optional<store::Ack>> Call::ReadAck() const {
  const std::optional<std::string_view> ack = query.Get("ack");
  if (!ack) return std::nullopt;
  if (ack == "disk") return store::Ack::kDisk;
  if (ack == "memory") return store::Ack::kMemory;
  if (ack == "replica") return store::Ack::kReplica;
  return Invalid("ack: must be disk, replica or memory");
}

Status Call::RequireDiskAck() const {
  TERSE_ASSIGN(const std::optional<store::Ack> ack, ReadAck());
  return ack == store::Ack::kMemory ? MemoryAckRefusal() : OkStatus();
}

Status MemoryAckRefusal() {
  return Invalid("ack: memory is only for creating links with generated codes");
}

http::Response JsonResponse(int status, std::string json) {
  http::Response response;
  response.status = status;
  response.headers.reserve(192);
  response.AddHeader("Cache-Control", "no-store");
  response.SetBody("application/json", std::move(json));
  return response;
}

http::Response NoContent() { return {.status = 204, .headers = {}, .body = {}}; }

std::string FormatId(uint64_t id) { return StrFormat("%016x", id); }

std::string FormatId(const clicks::Score& cursor) {
  return FormatId(cursor.clicks) + FormatId(cursor.link);
}

std::optional<uint64_t> ParseId(std::string_view text) {
  uint64_t id = 0;
  if (text.size() != kIdDigits ||
      std::from_chars(text.begin(), text.end(), id, 16).ptr != text.end()) {
    return std::nullopt;
  }
  return id;
}

}  // namespace terse::api
