#include "support/test_node.h"

namespace terse::testing {

TestNode::TestNode(const Tweak& tweak) {
  config_.data_dir = directory_ / "data";
  config_.listen.port = 0;
  config_.threads = 2;
  config_.links.public_url = "https://s.example";
  config_.hot_map_bytes = kMiB;
  // By a clock that stands still, a drain would wait for ever for an open connection.
  config_.drain_timeout = Duration::zero();
  Restart(tweak);
}

void TestNode::Restart(const Tweak& tweak) {
  Stop();
  if (tweak) tweak(config_);
  node_ = node::Node::Start(config_, clock_, entropy_).value();
  Attach(node_->config().listen, config_.data_dir);
}

}  // namespace terse::testing
