// Turns host names into IP addresses without making the network's thread wait.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/functional/any_invocable.h>

#include "cluster/inbox.h"
#include "terse/base/status.h"

namespace terse::cluster {

// A look-up cannot be interrupted, so each has a thread that nothing waits for: a slow name holds
// up neither the others nor a stop. Those who ask for a name meanwhile share its look-up.
class HostFinder {
 public:
  using Addresses = StatusOr<std::vector<std::string>>;
  using Done = absl::AnyInvocable<void(const Addresses&)>;

  // Answers come through `inbox`, which must be closed before the finder is destroyed.
  explicit HostFinder(std::shared_ptr<Inbox> inbox) : inbox_(std::move(inbox)) {}

  // `host` may be an IP address already.
  void Find(const std::string& host, Done done);

 private:
  struct Host {
    std::vector<Done> waiting;
    size_t answers = 0;
  };

  void Answer(const std::string& host, Addresses addresses);

  const std::shared_ptr<Inbox> inbox_;
  absl::flat_hash_map<std::string, Host> hosts_;
};

}  // namespace terse::cluster
