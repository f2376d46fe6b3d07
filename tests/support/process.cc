#include "support/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <stdexcept>
#include <utility>

#include "support/eventually.h"
#include "terse/base/units.h"

namespace terse::testing {
namespace {

std::vector<char*> Pointers(Words& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

Words Joined(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Descriptor CreateFile(const std::string& path) {
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  if (file < 0) throw std::runtime_error("cannot create " + path);
  return Descriptor(file);
}

}  // namespace

Process::Process(Words command, Words variables) {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!std::string_view(*entry).starts_with("TERSE_")) variables.emplace_back(*entry);
  }
  const std::vector<char*> argv = Pointers(command);
  const std::vector<char*> envp = Pointers(variables);
  const Descriptor out = CreateFile(scratch_ / "out");
  const Descriptor err = CreateFile(scratch_ / "err");
  const std::string directory = scratch_ / "cwd";
  std::filesystem::create_directory(directory);
  pid_ = fork();
  if (pid_ < 0) throw std::runtime_error("cannot start " + command.front());
  if (pid_ > 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(out.get(), STDOUT_FILENO);
  dup2(err.get(), STDERR_FILENO);
  if (chdir(directory.c_str()) == 0) execvpe(argv.front(), argv.data(), envp.data());
  _exit(127);
}

Process::~Process() {
  if (!Running()) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

bool Process::Running() {
  if (int status = 0; !exit_code_ && waitpid(pid_, &status, WNOHANG) == pid_) {
    exit_code_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return !exit_code_;
}

void Process::Signal(int signal) {
  if (Running()) kill(pid_, signal);
}

Finished Process::Wait() {
  if (!Eventually([this] { return !Running(); })) {
    throw std::runtime_error("the process does not end: " + Output("err"));
  }
  return {*exit_code_, Output("out"), Output("err")};
}

std::string Process::AwaitLog(const std::string& text) {
  std::string log;
  const auto line_end = [&] { return log.find('\n', log.find(text)); };
  Eventually([&] {
    const bool ended = !Running();
    log = Output("err");
    return ended || line_end() != std::string::npos;
  });
  if (line_end() == std::string::npos) throw std::runtime_error("no \"" + text + "\" in: " + log);
  const size_t start = log.find(text) + text.size();
  return log.substr(start, line_end() - start);
}

std::string Process::Output(const char* name) const {
  return ReadFile(scratch_ / name, 64 * kMiB).value();
}

Finished RunTerse(Words arguments, Words variables) {
  arguments.insert(arguments.begin(), TERSE_BINARY);
  return Process(std::move(arguments), std::move(variables)).Wait();
}

ServerProcess::ServerProcess(const std::string& data_dir, Words variables, Words launcher)
    : Process(
          Joined(std::move(launcher), {"serve", "--data-dir", data_dir, "--listen", "127.0.0.1:0"}),
          std::move(variables)) {
  const std::string rest = AwaitLog("is listening on ");
  data_dir_ = StrFormat("/proc/%d/root%s", pid(), data_dir);
  Attach(http::ListenAddress::Parse(rest.substr(0, rest.find(','))).value(), data_dir_);
}

Finished ServerProcess::Run(Words arguments) const {
  return RunTerse(Joined(std::move(arguments), {"--data-dir", data_dir_}));
}

}  // namespace terse::testing
