#include "api/call.h"

#include <charconv>

#include "terse/base/text.h"

namespace terse::api {
namespace {

constexpr size_t kMaxPageItems = 1'000;
constexpr size_t kIdDigits = 16;

}  // namespace

Status Call::Reply(http::Response response) const {
  exchange.response() = std::move(response);
  return OkStatus();
}

Status Call::ReplyFromWorker(absl::AnyInvocable<StatusOr<http::Response>()> work) const {
  services.workers.Submit(
      [work = std::move(work), respond = exchange.Defer()](const Status& admitted) mutable {
        StatusOr<http::Response> response = admitted.ok() ? work() : admitted;
        respond(response.ok() ? *std::move(response) : http::Problem(response.status()));
      });
  return OkStatus();
}

StatusOr<PageRequest> Call::ReadPageRequest() const {
  PageRequest page;
  if (const auto limit = query.Get("limit")) {
    page.limit = ParseUnsigned(*limit).value_or(0);
    if (page.limit == 0 || page.limit > kMaxPageItems) {
      return Invalid(StrFormat("limit: must be from 1 to %d", kMaxPageItems));
    }
  }
  if (const auto cursor = query.Get("cursor"); cursor && !cursor->empty()) {
    page.first = ParseId(*cursor);
    if (!page.first) return Invalid("cursor: must be the next_cursor of an earlier page");
  }
  return page;
}

StatusOr<std::optional<store::Ack>> Call::ReadAck() const {
  const std::optional<std::string_view> ack = query.Get("ack");
  if (!ack) return std::nullopt;
  if (ack == "disk") return store::Ack::kDisk;
  if (ack == "memory") return store::Ack::kMemory;
  if (ack == "replica")
    return Invalid("ack: replica needs a second region, and this node has none");
  return Invalid("ack: must be disk or memory");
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

std::optional<uint64_t> ParseId(std::string_view text) {
  uint64_t id = 0;
  if (text.size() != kIdDigits ||
      std::from_chars(text.begin(), text.end(), id, 16).ptr != text.end()) {
    return std::nullopt;
  }
  return id;
}

}  // namespace terse::api
