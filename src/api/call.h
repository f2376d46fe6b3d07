// One request that has found its route and passed its checks.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <absl/functional/any_invocable.h>

#include "terse/accounts/caller.h"
#include "terse/api/api.h"
#include "terse/base/json_writer.h"
#include "terse/base/page.h"
#include "terse/http/problem.h"
#include "terse/http/router.h"

namespace terse::api {

using Work = absl::AnyInvocable<StatusOr<http::Response>()>;

// Answers with what `work` returns, on a worker thread.
void RespondFromWorker(const Services& services, http::Responder respond, Work work);

// A route returns an error, or else answers in exactly one of the four ways below.
struct Call {
  Status Reply(http::Response response) const;
  // With what `work` returns, on a worker thread. The request is gone by then.
  Status ReplyFromWorker(Work work) const;
  // With what `render` makes of the cluster's state, on a worker thread.
  Status ReplyFromReport(StatusOr<http::Response> (*render)(const Services&,
                                                            const cluster::Report&)) const;
  // Returns the `done` callback for a write, which answers with the error or with what `render`
  // makes of the result.
  template <typename Render>
  auto ReplyWhenDone(Render render) const;

  // From `limit` and `cursor`.
  template <typename Cursor = uint64_t>
  StatusOr<PageRequestFrom<Cursor>> ReadPageRequest() const;
  // From `tag`; nothing if it is not given, or empty.
  std::optional<std::string> ReadTag() const;
  // Whether `domain` is absent or the installation's.
  Status CheckDomainParameter() const;
  // From `ack`; nothing if it is not given.
  StatusOr<std::optional<store::Ack>> ReadAck() const;
  // For the writes that are always answered after the disk.
  Status RequireDiskAck() const;

  const Services& services;
  const http::Request& request;
  http::Exchange& exchange;
  accounts::Caller caller;
  std::string parameter;  // The path's placeholder, decoded.
  http::Query query;
};

template <typename Render>
auto Call::ReplyWhenDone(Render render) const {
  return [respond = exchange.Defer(), render = std::move(render)](const auto& result) mutable {
    if constexpr (std::is_invocable_v<Render>) {
      respond(result.ok() ? render() : http::Problem(result));
    } else {
      respond(result.ok() ? render(*result) : http::Problem(result.status()));
    }
  };
}

Status MemoryAckRefusal();

http::Response JsonResponse(int status, std::string json);
http::Response NoContent();

// Ids, versions and cursors, as 16 hexadecimal digits.
std::string FormatId(uint64_t id);
std::optional<uint64_t> ParseId(std::string_view text);

std::string FormatId(const clicks::Score& cursor);

// Ends a list that began with BeginPage.
template <typename Cursor>
http::Response EndPage(JsonWriter& json, const std::optional<Cursor>& next) {
  json.EndArray().Field("next_cursor", next ? std::optional(FormatId(*next)) : std::nullopt);
  return JsonResponse(200, json.EndObject().Take());
}

inline JsonWriter BeginPage() {
  JsonWriter json;
  json.BeginObject().Name("items").BeginArray();
  return json;
}

}  // namespace terse::api
