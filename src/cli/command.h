// Declaring commands and their arguments. It keeps CLI11, which is slow to compile, in one file.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "terse/base/status.h"

namespace CLI {
class App;
}

namespace terse::cli {

// The targets that it is given must live as long as the program's command line.
class Command {
 public:
  using Action = std::function<Status()>;

  // Declares the program with `declare`, runs what the arguments ask for, and returns the exit
  // code: 0, 1 if the action failed, or 2 if the arguments are wrong.
  static int Main(int argc, char** argv, const std::function<void(Command)>& declare);

  Command Subcommand(const std::string& name, const std::string& help);
  Command& Argument(const std::string& name, std::string& target, const std::string& help);
  Command& Option(const std::string& name, const std::string& value_name,
                  std::optional<std::string>& target, const std::string& help);
  // May be given several times.
  Command& Option(const std::string& name, const std::string& value_name,
                  std::vector<std::string>& target, const std::string& help);
  Command& Flag(const std::string& name, bool& target, const std::string& help);

  // Makes the object that a command's arguments are parsed into, and has `action` called with it.
  template <typename Arguments>
  Arguments& Does(Status (*action)(const Arguments&)) {
    const auto arguments = std::make_shared<Arguments>();
    OnRun([arguments, action] { return action(*arguments); });
    return *arguments;
  }

 private:
  Command(CLI::App& app, Action& chosen) : app_(&app), chosen_(&chosen) {}
  void OnRun(Action action);

  CLI::App* app_;
  Action* chosen_;
};

// One for each file of subcommands.
void AddServeCommand(Command program);
void AddLinkCommands(Command program);
void AddLinkClickCommands(Command link);
void AddClickCommands(Command program);
void AddKeyCommands(Command program);
void AddClusterCommands(Command program);
void AddConfigCommands(Command program);
void AddStatusCommands(Command program);

}  // namespace terse::cli
