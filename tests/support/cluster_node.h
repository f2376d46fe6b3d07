// One node of a cluster as its operator has it: a config file, a data directory and a process.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "support/process.h"
#include "support/reserved_port.h"
#include "terse/node/node.h"

namespace terse::testing {

inline constexpr const char* kClusterSecret = "the secret of the cluster under test";

// Keeps its ports from one start to the next. What controls it is for the test's own thread, and
// throws if it fails.
class ClusterNode : public Site {
 public:
  struct Peer {
    std::string name;
    std::optional<int> slot;
    http::ListenAddress address;
  };
  // What the next start writes to the config file.
  struct Settings {
    std::string name;
    std::optional<int> slot;
    std::vector<Peer> peers = {};
    Words secrets = {kClusterSecret};
    bool clustered = true;  // Whether there is a [cluster] at all.
    std::string log_retention = "1d";
    std::string log_limit = "16GiB";
    std::string ack = "disk";
  };

  explicit ClusterNode(Settings settings);

  Settings& settings() { return settings_; }
  const Settings& settings() const { return settings_; }
  const std::string& name() const { return settings_.name; }
  const ReservedPort& cluster_port() const { return cluster_port_; }
  std::string data_dir() const { return directory_ / "data"; }
  bool running() const { return process_ || in_process_; }

  // Each returns once it answers requests, which may be with 503.
  void Start();
  // In this process, where TSan sees it. `clock` must outlive it.
  void StartHere(const Clock& clock);
  // Runs a start that is to be refused.
  Finished FailToStart();
  // As SIGTERM does.
  void Stop();
  void Restart();
  void Kill();
  Process& process() { return *process_; }
  // What all its processes have logged.
  std::string Log() const;

  // These three are for a node that is stopped.
  void Wipe() const;
  void CopyDataTo(const std::string& path) const;
  void RestoreFrom(const std::string& path) const;

  void UseKey(const std::string& admin_key) { AttachWithKey(http_port_.address(), admin_key); }
  // Runs a command of `terse` through its socket.
  Finished Run(Words arguments) const;

  bool Ready() const { return Visit("/readyz").status == 200; }
  Reply Report() const { return Call({"GET", "/api/v1/cluster"}); }
  // A member of what it reports about `peer`, as JsonAt gives it.
  std::string About(const ClusterNode& peer, const std::string& member) const;
  // Where a visit leads, or else its status.
  std::string Destination(const std::string& code) const;
  // Every link that it has, without asking another node.
  boost::json::array Links() const;

 private:
  std::string WriteConfig() const;

  Settings settings_;
  TempDir directory_;
  ReservedPort http_port_;
  ReservedPort cluster_port_;
  SystemEntropy entropy_;
  std::string earlier_logs_;
  std::unique_ptr<Process> process_;
  std::unique_ptr<node::Node> in_process_;
};

}  // namespace terse::testing
