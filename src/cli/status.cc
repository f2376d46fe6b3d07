#include <utility>

#include "cli/remote.h"
#include "terse/base/units.h"

namespace terse::cli {
namespace {

std::string Used(const json::object& object, std::string_view used, std::string_view budget) {
  return ApproximateSize(NumberOf(object, used)) + " of " +
         ApproximateSize(NumberOf(object, budget));
}

void PrintClicks(const json::object& clicks) {
  PrintLine("clicks", StrFormat("%s recorded since the start, %s waiting for the disk, %s dropped",
                                TextOf(clicks, "recorded"), TextOf(clicks, "waiting"),
                                TextOf(clicks, "dropped")));
  if (const uint64_t ignored = NumberOf(clicks, "ignored_forwarding_headers"); ignored > 0) {
    PrintLine("proxies", StrFormat("X-Forwarded-For was ignored on %d visits. If a proxy is in "
                                   "front, list it in http.trusted_proxies",
                                   ignored));
  }
}

void PrintStatus(const json::object& status) {
  const json::object& hot = ObjectOf(status, "hot_map");
  const json::object& store = ObjectOf(status, "store");
  const std::string error = TextOf(store, "error");
  PrintLine("version", TextOf(status, "version"));
  PrintLine("public URL", TextOf(status, "public_url"));
  PrintLine("started", TextOf(status, "started_at"));
  PrintLine("links", TextOf(status, "links"));
  PrintLine("writes", error.empty() ? "accepted" : "paused: " + error);
  PrintLine("hot map",
            StrFormat("%s names; %s reserved; %s hits, %s misses%s", TextOf(hot, "entries"),
                      Used(hot, "bytes", "budget_bytes"), TextOf(hot, "hits"),
                      TextOf(hot, "misses"), TextOf(hot, "warming") == "true" ? "; warming" : ""));
  PrintClicks(ObjectOf(status, "clicks"));
  PrintLine("store cache", Used(store, "cache_bytes", "cache_budget_bytes"));
  PrintLine("write buffers", Used(store, "write_buffer_bytes", "write_buffer_budget_bytes"));
  PrintLine("disk", ApproximateSize(NumberOf(store, "disk_bytes")));
  PrintLine("change log", TextOf(ObjectOf(status, "log"), "entries") + " entries");
}

Status ShowStatus(const Remote& remote) {
  return remote.Run(Request("GET", "/api/v1/status"), PrintStatus);
}

Status Compact(const Remote& remote) {
  http::ClientRequest request = Request("POST", "/api/v1/compact");
  request.timeout = std::chrono::days(7);
  return remote.Run(std::move(request), PrintStatus);
}

}  // namespace

void AddStatusCommands(Command program) {
  Command status = program.Subcommand("status", "Show how the running server is doing");
  status.Does(ShowStatus).AddTo(status);
  Command compact = program.Subcommand("compact", "Free the space of deleted data now");
  compact.Does(Compact).AddTo(compact);
}

}  // namespace terse::cli
