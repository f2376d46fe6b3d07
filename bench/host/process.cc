#include "host/process.h"

#include <fcntl.h>
#include <grp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <thread>

#include "host/usage.h"

namespace terse::bench {
namespace {

constexpr uid_t kNobody = 65534;  // The user and the group.
constexpr size_t kQuotedOutputBytes = 2000;

Path OutputPath(const Command& command) {
  return command.folder / (Path(command.arguments.front()).filename().string() + ".out");
}

bool Redirect(int descriptor, const Path& path, int flags) {
  const int file = open(path.c_str(), flags | O_CLOEXEC, 0644);
  return file >= 0 && dup2(file, descriptor) >= 0;
}

bool DropPrivileges(const Path& folder) {
  if (geteuid() != 0) return true;
  return chown(folder.c_str(), kNobody, kNobody) == 0 && setgroups(0, nullptr) == 0 &&
         setgid(kNobody) == 0 && setuid(kNobody) == 0;
}

// In the child. Its own process group keeps Ctrl-C from it, so that it is stopped in order. The
// death signal comes last, since a change of user clears it.
bool Prepare(const Command& command) {
  return setpgid(0, 0) == 0 && chdir(command.folder.c_str()) == 0 &&
         Redirect(STDIN_FILENO, command.input, O_RDONLY) &&
         Redirect(STDOUT_FILENO, OutputPath(command), O_WRONLY | O_CREAT | O_TRUNC) &&
         dup2(STDOUT_FILENO, STDERR_FILENO) >= 0 &&
         (command.cores.empty() || PinTo(command.cores)) &&
         (!command.unprivileged || DropPrivileges(command.folder)) &&
         prctl(PR_SET_PDEATHSIG, command.stop_signal) == 0;
}

// In the child. If the program cannot be executed, writes errno to `report`.
[[noreturn]] void Execute(Command command, int report) {
  for (std::string& variable : command.environment) putenv(variable.data());
  std::vector<char*> arguments(command.arguments.size() + 1);
  std::ranges::transform(command.arguments, arguments.begin(), [](auto& a) { return a.data(); });
  if (Prepare(command)) execvp(arguments.front(), arguments.data());
  const int error = errno;
  std::ignore = write(report, &error, sizeof error);
  _exit(1);
}

Nanos ToNanos(const timeval& time) { return time.tv_sec * 1s + time.tv_usec * 1us; }

}  // namespace

StatusOr<std::unique_ptr<Process>> Process::Start(const Command& command) {
  std::array<int, 2> ends = {};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return SystemError("creating a pipe");
  const Descriptor reader(ends[0]);
  Descriptor writer(ends[1]);
  const pid_t pid = fork();
  if (pid < 0) return SystemError("forking");
  if (pid == 0) Execute(command, writer.get());
  auto process = std::make_unique<Process>(pid, command);
  writer = {};
  int error = 0;
  if (read(reader.get(), &error, sizeof error) == 0) return process;
  errno = error;
  return SystemError("starting " + command.arguments.front());
}

Process::Process(pid_t pid, Command command) : pid_(pid), command_(std::move(command)) {}

Process::~Process() { Stop().IgnoreError(); }

Nanos Process::CpuTime() const { return wait_status_ ? final_cpu_time_ : CpuTimeOfTree(pid_); }

std::string Process::Output() const { return ReadText(OutputPath(command_)).value_or(""); }

void Process::Signal(int signal) {
  if (!HasEnded()) kill(pid_, signal);
}

Status Process::CheckRunning() { return HasEnded() ? DescribeEnd() : OkStatus(); }

Status Process::Wait() {
  TERSE_TRY(WaitFor(command_.arguments.front(), 30min, 2ms, [this] { return HasEnded(); }));
  return wait_status_ == 0 ? OkStatus() : DescribeEnd();
}

Status Process::Stop() {
  Signal(command_.stop_signal);
  // Not WaitFor: this is also the clean-up after an interrupt.
  const auto deadline = SteadyClock::now() + 1min;
  while (!HasEnded()) {
    if (SteadyClock::now() > deadline) kill(-pid_, SIGKILL);
    std::this_thread::sleep_for(2ms);
  }
  return wait_status_ == 0 ? OkStatus() : DescribeEnd();
}

bool Process::HasEnded() {
  if (wait_status_) return true;
  int status = 0;
  rusage usage = {};
  if (wait4(pid_, &status, WNOHANG, &usage) == 0) return false;
  wait_status_ = status;
  final_cpu_time_ = ToNanos(usage.ru_utime) + ToNanos(usage.ru_stime);
  return true;
}

Status Process::DescribeEnd() const {
  const int status = *wait_status_;
  const std::string how = WIFSIGNALED(status) ? StrFormat("signal %d", WTERMSIG(status))
                                              : StrFormat("exit code %d", WEXITSTATUS(status));
  std::string output = Output();
  output.erase(0, output.size() - std::min(output.size(), kQuotedOutputBytes));
  return Unavailable(StrFormat("%s ended with %s\n%s", command_.arguments.front(), how, output));
}

StatusOr<std::string> RunToEnd(const Command& command) {
  TERSE_ASSIGN(const auto process, Process::Start(command));
  TERSE_TRY(process->Wait());
  return process->Output();
}

}  // namespace terse::bench
