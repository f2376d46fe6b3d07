// Child processes.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "host/files.h"
#include "host/machine.h"
#include "host/waiting.h"

namespace terse::bench {

using Environment = std::vector<std::string>;  // Each is NAME=VALUE.

struct Command {
  std::vector<std::string> arguments = {};  // The first is the program, looked up in PATH.
  Environment environment = {};             // Added to this program's own.
  Path folder = {};                         // Where it runs, and where its output is kept.
  Path input = "/dev/null";
  CoreList cores = {};        // Empty: those of this program.
  bool unprivileged = false;  // If this program is root, runs as nobody, who is given `folder`.
  int stop_signal = SIGTERM;
};

// A child that does not outlive this object, nor this program if that is killed. Errors about its
// end quote the last of its output.
class Process {
 public:
  // Returns as soon as the program has been executed.
  static StatusOr<std::unique_ptr<Process>> Start(const Command& command);

  Process(pid_t pid, Command command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t pid() const { return pid_; }
  // Includes its descendants, and stays valid after it has ended.
  Nanos CpuTime() const;
  std::string Output() const;

  // Does nothing once it has ended.
  void Signal(int signal);
  Status CheckRunning();
  // Both fail unless it ends with exit code 0.
  Status Wait();
  Status Stop();

 private:
  bool HasEnded();
  Status DescribeEnd() const;

  pid_t pid_;
  Command command_;
  std::optional<int> wait_status_;
  Nanos final_cpu_time_{};
};

// Runs `command` to a successful end, and gives its stdout and stderr.
StatusOr<std::string> RunToEnd(const Command& command);

}  // namespace terse::bench
