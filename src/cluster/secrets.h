// The cluster's secrets, and what TLS is given in their place.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "terse/base/status.h"

namespace terse::cluster {

// Each part is a keyed hash of the secret, so neither tells anything about the other.
struct SharedKey {
  // By which a node with the wrong secret is told from some other TLS client.
  static constexpr std::string_view kIdentityPrefix = "terse-cluster:";

  std::string identity;  // Sent in the clear.
  std::string key;
};

// One for each secret in the file, in its order, and at least one. An error never shows a secret.
StatusOr<std::vector<SharedKey>> ReadSecrets(const std::string& path);

}  // namespace terse::cluster
