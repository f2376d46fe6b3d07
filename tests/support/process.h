// Child processes: the real binary, and the tools around it.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "support/site.h"
#include "support/temp_dir.h"

namespace terse::testing {

using Words = std::vector<std::string>;

struct Finished {
  int exit_code = 0;  // 128 and the signal's number, if one ended it.
  std::string out;
  std::string err;
};

// Runs in an empty directory, with none of this process's TERSE_ variables. It is killed when
// destroyed, or when the thread that started it ends.
class Process {
 public:
  // `variables` are NAME=VALUE.
  explicit Process(Words command, Words variables = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t pid() const { return pid_; }
  bool Running();
  void Signal(int signal);
  Finished Wait();
  // Waits for a line on standard error that has `text`, and returns what follows it there. Throws
  // if the process ends first.
  std::string AwaitLog(const std::string& text);
  // Its standard error so far.
  std::string Log() const { return Output("err"); }

 private:
  std::string Output(const char* name) const;

  TempDir scratch_;
  pid_t pid_ = -1;
  std::optional<int> exit_code_;
};

// Runs `terse` to its end.
Finished RunTerse(Words arguments, Words variables = {});

// `terse serve` on a free port. Returns once it is serving.
class ServerProcess : public Site, public Process {
 public:
  // `launcher` is the command up to and including the binary, and `data_dir` is as it sees it.
  explicit ServerProcess(const std::string& data_dir, Words variables = {},
                         Words launcher = {TERSE_BINARY});

  // Runs a command of `terse` through this server's socket.
  Finished Run(Words arguments) const;
  // The data directory as this process reaches it, even inside a chroot or another namespace.
  const std::string& data_dir() const { return data_dir_; }

 private:
  std::string data_dir_;
};

}  // namespace terse::testing
