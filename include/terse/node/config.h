// The configuration. The defaults stand here and in each module's options; settings.cc gives each
// its name and range, and config/terse.toml explains it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "terse/base/log.h"
#include "terse/base/status.h"
#include "terse/clicks/options.h"
#include "terse/cluster/options.h"
#include "terse/http/address.h"
#include "terse/http/server.h"
#include "terse/links/options.h"
#include "terse/redirect/options.h"
#include "terse/store/options.h"
#include "terse/store/write.h"

namespace terse::node {

struct Config {
  std::string socket_path() const { return data_dir + "/terse.sock"; }

  std::string data_dir = "data";
  LogLevel log_level = LogLevel::kInfo;
  http::ListenAddress listen = {"127.0.0.1", 8080};
  size_t threads = 0;
  http::Limits limits;
  Duration drain_timeout = std::chrono::seconds(10);
  uint64_t hot_map_bytes = 256 * kMiB;
  store::Options store;
  store::Ack ack = store::Ack::kDisk;
  links::Options links;  // An empty public_url stands for http://<listen>.
  redirect::Options redirect;
  clicks::Options clicks;
  cluster::Options cluster;
  std::optional<http::ListenAddress> cluster_listen;  // LoadConfig sets it in a cluster.
  std::string cluster_secret_file;
};

// Each source beats the one before it.
struct ConfigSources {
  std::optional<std::string> file;
  std::map<std::string, std::string> environment;
  std::map<std::string, std::string> flags;  // By setting, such as "http.listen".
};

// An error is one line that names the source, and for a file the line.
StatusOr<Config> LoadConfig(const ConfigSources& sources);
// The socket of the server that these sources configure. Unlike LoadConfig it accepts sources that
// only that server's own flags complete.
StatusOr<std::string> FindSocket(const ConfigSources& sources);

// Every setting, as a TOML file that loads to the same configuration wherever it is saved.
std::string PrintConfig(const Config& config);

}  // namespace terse::node
