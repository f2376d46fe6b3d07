// What all measured servers have in common.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "host/process.h"

namespace terse::bench {

// What a server is given to run in.
struct Site {
  static StatusOr<Site> Create(std::string name, const Path& temp_dir, CoreList cores);

  std::string name;  // For the table and the progress messages.
  std::unique_ptr<TempFolder> folder;
  uint16_t port = 0;
  CoreList cores;
};

// 32 random characters, which keep the machine's other users out of a server.
std::string NewSecret();

// Between looks at whether a server has caught up.
inline constexpr Nanos kCatchUpPoll = 10ms;

// One or more processes that answer on one port. The destructor stops them and removes their files.
class Server {
 public:
  explicit Server(Site site) : site_(std::move(site)) {}
  virtual ~Server();

  const std::string& name() const { return site_.name; }
  const Path& folder() const { return site_.folder->path(); }
  uint16_t port() const { return site_.port; }
  // Of the process launched last.
  pid_t pid() const { return processes_.back()->pid(); }

  // Of every process that it has ever had.
  Nanos CpuTime() const;
  // `status` under the server's name; or, if the server has died, how.
  Status Explain(const Status& status);
  template <typename T>
  StatusOr<T> Explain(StatusOr<T> result) {
    TERSE_TRY(Explain(result.status()));
    return result;
  }

  // Starts one more process, in this server's folder and on its cores. Waits until it is `ready`,
  // and gives the time that took.
  StatusOr<Nanos> Launch(Command command, const std::function<bool()>& ready);
  // Runs a tool in this server's folder and on its cores. Its CPU time is not counted.
  Status RunTool(Command command) const;
  // These three concern the process launched last.
  Status CheckRunning() { return processes_.back()->CheckRunning(); }
  void Signal(int signal) { processes_.back()->Signal(signal); }
  Status Stop() { return processes_.back()->Stop(); }

  // Returns once the background work under way has ended.
  Status AwaitQuiet();
  // Returns once it has dealt with the requests that it has answered, so that none of that work
  // falls into another server's turn.
  virtual Status FinishTurn() { return AwaitQuiet(); }
  // Makes it do the work that it has put off, such as a flush or a checkpoint.
  virtual Status Settle() { return AwaitQuiet(); }

 private:
  // Whether it has work under way, which may be waiting for the disk and so using no CPU.
  virtual StatusOr<bool> ReportsWork() { return false; }
  Command Placed(Command command) const;

  Site site_;
  std::vector<std::unique_ptr<Process>> processes_;
};

}  // namespace terse::bench
