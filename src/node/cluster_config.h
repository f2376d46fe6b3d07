// The list of a cluster's nodes, and the rules that tie the cluster's settings together.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <toml++/toml.h>

#include "terse/base/status.h"
#include "terse/node/config.h"

namespace terse::node {

// Where each key was last set: "FILE:LINE", or a variable.
using Origins = std::map<std::string, std::string, std::less<>>;

// Reads the value of cluster.nodes in the file at `path`. An error names the line.
StatusOr<std::vector<cluster::Member>> ParseNodes(const toml::node& value, const std::string& path);
// As TOML tables.
std::string PrintNodes(const std::vector<cluster::Member>& nodes);

// Once every source is in: checks what no setting can check alone, and gives cluster_listen its
// default.
Status CompleteCluster(Config& config, const Origins& origins);

}  // namespace terse::node
