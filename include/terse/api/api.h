// The JSON API, and the health checks.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "terse/accounts/keys.h"
#include "terse/base/clock.h"
#include "terse/base/threads.h"
#include "terse/clicks/click_service.h"
#include "terse/cluster/cluster.h"
#include "terse/http/handler.h"
#include "terse/links/hot_map.h"
#include "terse/links/link_service.h"
#include "terse/links/warmer.h"
#include "terse/store/store.h"

namespace terse::api {

// What the routes work with. All of it must outlive every request.
struct Services {
  const Clock& clock;
  store::Store& store;
  accounts::Keys& keys;
  links::LinkService& links;
  clicks::ClickService& clicks;
  cluster::Cluster* cluster;  // Null on a single node.
  const links::HotMap& hot_map;
  const links::Warmer& warmer;
  WorkerPool& workers;  // For whatever waits for the disk, or takes long.
  store::Ack default_ack;
  std::string_view region;  // This node's name.
  Time started_at;
};

// Whether `path` is the API's, rather than a short link.
inline bool Owns(std::string_view path) {
  return path.starts_with("/api/") || path == "/healthz" || path == "/readyz" || path == "/metrics";
}

// As for http::Handler.
void Handle(const Services& services, const http::Request& request, http::Exchange& exchange);
std::optional<http::Response> Screen(const Services& services, const http::Request& head);

// As for cluster::Host::serve.
void ServeForwarded(const Services& services, std::string_view request,
                    cluster::Done<std::string> respond);

}  // namespace terse::api
