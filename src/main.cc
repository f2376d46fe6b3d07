#include "cli/command.h"

int main(int argc, char** argv) {
  using namespace terse::cli;
  return Command::Main(argc, argv, [](Command program) {
    AddServeCommand(program);
    AddLinkCommands(program);
    AddClickCommands(program);
    AddKeyCommands(program);
    AddClusterCommands(program);
    AddConfigCommands(program);
    AddStatusCommands(program);
  });
}
