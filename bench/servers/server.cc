#include "servers/server.h"

#include <random>
#include <thread>

#include "host/sockets.h"

namespace terse::bench {

StatusOr<Site> Site::Create(std::string name, const Path& temp_dir, CoreList cores) {
  TERSE_ASSIGN(auto folder, TempFolder::Create(temp_dir));
  TERSE_ASSIGN(const uint16_t port, FreePort());
  return Site{std::move(name), std::move(folder), port, std::move(cores)};
}

std::string NewSecret() {
  std::random_device source;
  return StrFormat("%08x%08x%08x%08x", source(), source(), source(), source());
}

Server::~Server() {
  while (!processes_.empty()) processes_.pop_back();  // Later ones may depend on earlier ones.
}

Nanos Server::CpuTime() const {
  Nanos total{};
  for (const auto& process : processes_) total += process->CpuTime();
  return total;
}

Status Server::Explain(const Status& status) {
  if (status.ok()) return status;
  std::this_thread::sleep_for(100ms);  // A dying process closes its sockets before it has ended.
  const Status running = CheckRunning();
  return Within(name(), running.ok() ? status : running);
}

StatusOr<Nanos> Server::Launch(Command command, const std::function<bool()>& ready) {
  TERSE_ASSIGN(auto started, Process::Start(Placed(std::move(command))));
  const auto start = SteadyClock::now();
  Process& process = *processes_.emplace_back(std::move(started));
  TERSE_TRY(WaitFor(name() + " to start", 5min, 100us, [&]() -> StatusOr<bool> {
    TERSE_TRY(process.CheckRunning());
    return ready();
  }));
  return SteadyClock::now() - start;
}

Status Server::RunTool(Command command) const {
  return RunToEnd(Placed(std::move(command))).status();
}

Status Server::AwaitQuiet() {
  constexpr Nanos kWindow = 50ms;
  return WaitFor(name() + " to become idle", 10min, {}, [&]() -> StatusOr<bool> {
    const Nanos before = CpuTime();
    std::this_thread::sleep_for(kWindow);
    if (CpuTime() - before > kWindow / 20) return false;
    TERSE_ASSIGN(const bool working, ReportsWork());
    return !working;
  });
}

Command Server::Placed(Command command) const {
  command.folder = folder();
  command.cores = site_.cores;
  return command;
}

}  // namespace terse::bench
