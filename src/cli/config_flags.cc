#include "cli/config_flags.h"

#include <unistd.h>

#include <cstdlib>
#include <string_view>

namespace terse::cli {

void ConfigFlags::AddLocation(Command& command) {
  command.Option("--config", "FILE", file, "The configuration file (or TERSE_CONFIG)")
      .Option("--data-dir", "DIR", data_dir, "The data directory (default: ./data)");
}

void ConfigFlags::AddAll(Command& command) {
  AddLocation(command);
  command.Option("--listen", "HOST:PORT", listen, "Where to listen (default: 127.0.0.1:8080)")
      .Option("--public-url", "URL", public_url, "What short links start with");
}

node::ConfigSources ConfigFlags::Sources() const {
  node::ConfigSources sources;
  sources.file = file ? file : EnvironmentVariable("TERSE_CONFIG");
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    const size_t equals = variable.find('=');
    if (variable.starts_with("TERSE_") && equals < variable.size() - 1) {
      sources.environment.emplace(variable.substr(0, equals), variable.substr(equals + 1));
    }
  }
  if (data_dir) sources.flags["data_dir"] = *data_dir;
  if (listen) sources.flags["http.listen"] = *listen;
  if (public_url) sources.flags["http.public_url"] = *public_url;
  return sources;
}

std::optional<std::string> EnvironmentVariable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

}  // namespace terse::cli
