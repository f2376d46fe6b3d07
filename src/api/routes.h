// Every route, in one table. openapi.json describes the same, and a test holds the two together.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "terse/accounts/caller.h"
#include "terse/base/status.h"

namespace terse::api {

struct Call;

struct Route {
  enum class Needs : uint8_t {
    kNothing,  // It works on an empty node.
    kData,
    kRegion,  // It writes records, and takes `ack`.
  };

  std::string_view method;
  std::string_view pattern;
  std::optional<accounts::Scope> scope;  // Absent: it needs no key.
  Needs needs;
  Status (*handle)(Call& call);
  std::vector<std::string_view> query = {};
  size_t max_body_bytes = 0;
};

std::span<const Route> Routes();

Status CreateLink(Call& call);
Status CreateLinks(Call& call);
Status ListLinks(Call& call);
Status GetLink(Call& call);
Status EditLink(Call& call);
Status DeleteLink(Call& call);

// For one link where the path names it, and otherwise for a tag or for all.
Status GetStatistics(Call& call);
Status ListClicks(Call& call);

Status CreateKey(Call& call);
Status ListKeys(Call& call);
Status RevokeKey(Call& call);

Status GetCluster(Call& call);
Status VerifyCluster(Call& call);
Status RemoveNode(Call& call);

Status GetHealth(Call& call);
Status GetReadiness(Call& call);
Status GetMetrics(Call& call);
Status GetStatus(Call& call);
Status GetOpenApi(Call& call);
Status Compact(Call& call);

}  // namespace terse::api
