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
#include "terse/base/page.h"
#include "terse/http/json.h"
#include "terse/http/problem.h"
#include "terse/http/router.h"

namespace terse::api {

// A route returns an error, or else answers in exactly one of the three ways below.
struct Call {
  Status Reply(http::Response response) const;
  // With what `work` returns, on a worker thread. The request is gone by then.
  Status ReplyFromWorker(absl::AnyInvocable<StatusOr<http::Response>()> work) const;
  // Returns the `done` callback for a write, which answers with the error or with what `render`
  // makes of the result.
  template <typename Render>
  auto ReplyWhenDone(Render render) const;

  // From `limit` and `cursor`.
  StatusOr<PageRequest> ReadPageRequest() const;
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
auto WhenDone(http::Responder respond, Render render) {
  return [respond = std::move(respond), render = std::move(render)](const auto& result) mutable {
    if constexpr (std::is_invocable_v<Render>) {
      respond(result.ok() ? render() : http::Problem(result));
    } else {
      respond(result.ok() ? render(*result) : http::Problem(result.status()));
    }
  };
}

template <typename Render>
auto Call::ReplyWhenDone(Render render) const {
  return WhenDone(exchange.Defer(), std::move(render));
}

Status MemoryAckRefusal();

http::Response JsonResponse(int status, std::string json);
http::Response NoContent();

// Ids, versions and cursors, as 16 hexadecimal digits.
std::string FormatId(uint64_t id);
std::optional<uint64_t> ParseId(std::string_view text);

// `write` takes a JsonWriter& and an Item.
template <typename Item, typename Write>
http::Response PageResponse(const Page<Item>& page, Write write) {
  http::JsonWriter json;
  json.BeginObject().Name("items").BeginArray();
  for (const Item& item : page.items) write(json, item);
  json.EndArray();
  json.Field("next_cursor", page.next ? std::optional(FormatId(*page.next)) : std::nullopt);
  return JsonResponse(200, json.EndObject().Take());
}

}  // namespace terse::api
