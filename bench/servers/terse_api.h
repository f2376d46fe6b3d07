// The parts of Terse's API that the benchmark calls.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "load/http_load.h"
#include "load/links.h"
#include "servers/click_report.h"

namespace terse::bench {

inline constexpr size_t kBatchLinks = 1000;
// Enough that the server always has a batch waiting while another is synced.
inline constexpr Shape kBatchShape = {.connections = 8, .pause = 500us};

struct TerseApi {
  uint16_t port = 0;
  std::string key;
};

struct TerseStatus {
  uint64_t links = 0;
  uint64_t hot_links = 0;
  uint64_t budget_bytes = 0;  // The hot map's, the store cache's and the write buffers' together.
  uint64_t dropped_clicks = 0;
  bool working = false;  // Warming, compacting or writing clicks.
};

struct ClusterStatus {
  bool voting = false;
  size_t peers_in_step = 0;  // Up, and neither they nor this node lack an entry of the other's.
  size_t peers_down = 0;
};

StatusOr<TerseStatus> FetchStatus(const TerseApi& api);
// The same, for asking often on one connection.
Fetcher StatusFetcher(const TerseApi& api);
StatusOr<TerseStatus> FetchStatus(Fetcher& fetcher);

StatusOr<ClusterStatus> FetchClusterStatus(const TerseApi& api);
// Fails unless the nodes' digests agree, with no record left out.
Status VerifyCluster(const TerseApi& api);

// `path` is that of a statistics route, with its query. The series must be by day.
StatusOr<ClickReport> FetchReport(const TerseApi& api, std::string_view path);

struct CreatePlan {
  uint64_t urls_seed = kCreatedUrlsSeed;
  size_t links_per_request = 1;  // More than one uses the batch route.
  uint64_t links = UINT64_MAX;   // The last batch is cut short to make this many.
  bool aliases = false;          // Each link has a new alias instead of a generated code.
  std::string_view query = {};   // With its "?".
  std::function<void(Link)> on_created = {};  // Optional.
};

// Durable creates. Each link must come back as a 201 with a code and its URL.
std::unique_ptr<Traffic> Creates(const TerseApi& api, CreatePlan plan);

}  // namespace terse::bench
