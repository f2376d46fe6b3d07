#include <sys/resource.h>

#include <csignal>
#include <utility>

#include "cli/config_flags.h"
#include "terse/base/version.h"
#include "terse/node/node.h"

namespace terse::cli {
namespace {

// Before any thread starts, so that all of them inherit the mask and only sigwait sees these.
sigset_t BlockStopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) {
    struct sigaction inherited{};
    sigaction(signal, nullptr, &inherited);
    if (signal != SIGHUP || inherited.sa_handler != SIG_IGN) sigaddset(&signals, signal);  // nohup.
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

void RaiseDescriptorLimit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

Status Serve(const ConfigFlags& flags) {
  TERSE_ASSIGN(node::Config config, flags.Load());
  const sigset_t stop_signals = BlockStopSignals();
  // A closed log pipe and a file size limit become errors, where they would have killed.
  for (const int signal : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(signal, SIG_IGN));
  RaiseDescriptorLimit();
  SetLogLevel(config.log_level);

  const SystemClock clock;
  SystemEntropy entropy;
  TERSE_ASSIGN(auto node, node::Node::Start(std::move(config), clock, entropy));
  const node::Config& running = node->config();
  LogInfo(StrFormat("terse %s is listening on %s, for links at %s, with data in %s", kVersion,
                    running.listen.ToString(), running.links.public_url, running.data_dir));
  if (running.cluster_listen) {
    LogInfo(StrFormat("this is %s, listening to other nodes on %s", running.cluster.node,
                      running.cluster_listen->ToString()));
  }
  int signal = 0;
  sigwait(&stop_signals, &signal);
  LogInfo("stopping");
  node.reset();
  LogInfo("stopped");
  return OkStatus();
}

}  // namespace

void AddServeCommand(Command program) {
  Command serve = program.Subcommand("serve", "Run the server");
  serve.Does(Serve).AddAll(serve);
}

}  // namespace terse::cli
