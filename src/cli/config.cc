#include <iostream>

#include "cli/config_flags.h"
#include "terse/cluster/tls_network.h"

namespace terse::cli {
namespace {

Status Check(const ConfigFlags& flags) {
  TERSE_ASSIGN(const node::Config config, flags.Load());
  if (!config.cluster.node.empty()) TERSE_TRY(cluster::CheckSecretFile(config.cluster_secret_file));
  std::cout << "The configuration is valid.\n";
  return OkStatus();
}

Status Print(const ConfigFlags& flags) {
  TERSE_ASSIGN(const node::Config config, flags.Load());
  std::cout << node::PrintConfig(config);
  return OkStatus();
}

}  // namespace

void AddConfigCommands(Command program) {
  Command config = program.Subcommand("config", "Check or print the configuration");
  Command check = config.Subcommand("check", "Check the file, the environment and the flags");
  check.Does(Check).AddAll(check);
  Command print = config.Subcommand("print", "Print every setting as `serve` would have it");
  print.Does(Print).AddAll(print);
}

}  // namespace terse::cli
