// The flags from which a command finds its configuration.
#pragma once

#include <optional>
#include <string>

#include "cli/command.h"
#include "terse/node/config.h"

namespace terse::cli {

struct ConfigFlags {
  // --config and --data-dir.
  void AddLocation(Command& command);
  // Those, --listen and --public-url.
  void AddAll(Command& command);

  // With the environment's settings, and its TERSE_CONFIG where there is no --config.
  node::ConfigSources Sources() const;
  StatusOr<node::Config> Load() const { return node::LoadConfig(Sources()); }

  std::optional<std::string> file;
  std::optional<std::string> data_dir;
  std::optional<std::string> listen;
  std::optional<std::string> public_url;
};

// Nothing if it is unset or empty.
std::optional<std::string> EnvironmentVariable(const char* name);

}  // namespace terse::cli
