// A whole server in this process: on a free port, with a fake clock and a new data directory.
#pragma once

#include <functional>
#include <memory>

#include "support/fake_clock.h"
#include "support/site.h"
#include "support/temp_dir.h"
#include "terse/node/node.h"

namespace terse::testing {

// Its links are at https://s.example. Throws if it cannot start.
class TestNode : public Site {
 public:
  using Tweak = std::function<void(node::Config&)>;

  explicit TestNode(const Tweak& tweak = {});

  // Stops it as SIGTERM would, and starts it on the same data and another port. Earlier tweaks
  // still hold.
  void Restart(const Tweak& tweak = {});
  void Stop() { node_.reset(); }

  FakeClock& clock() { return clock_; }
  const std::string& data_dir() const { return config_.data_dir; }

 private:
  TempDir directory_;
  FakeClock clock_;
  SystemEntropy entropy_;
  node::Config config_;
  std::unique_ptr<node::Node> node_;
};

}  // namespace terse::testing
