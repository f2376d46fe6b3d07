#include "cli/command.h"

#include <iostream>
#include <utility>

#include <CLI/CLI.hpp>

#include "terse/base/text.h"
#include "terse/base/version.h"

namespace terse::cli {
namespace {

// The innermost command that the arguments named.
const CLI::App& Innermost(const CLI::App& app) {
  const std::vector<CLI::App*> named = app.get_subcommands();
  return named.empty() ? app : Innermost(*named.front());
}

// Last first, as CLI11 takes them. It would give "--title=" the next argument for its value.
std::vector<std::string> Arguments(int argc, char** argv) {
  std::vector<std::string> arguments;
  for (int i = argc - 1; i > 0; --i) {
    std::string_view argument = argv[i];
    if (argument.starts_with("--") && argument.find('=') == argument.size() - 1) {
      arguments.emplace_back();
      argument.remove_suffix(1);
    }
    arguments.emplace_back(argument);
  }
  return arguments;
}

}  // namespace

int Command::Main(int argc, char** argv, const std::function<void(Command)>& declare) {
  CLI::App app("Terse, a URL shortener.", "terse");
  app.set_version_flag("--version", StrFormat("terse %s", kVersion));
  app.require_subcommand(0, 1);
  Action chosen;
  declare(Command(app, chosen));
  try {
    app.parse(Arguments(argc, argv));
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    std::cerr << "terse: " << Printable(error.what()) << " (see --help)\n";
    return 2;
  }
  if (!chosen) {
    std::cerr << Innermost(app).help();
    return 2;
  }
  Status outcome = chosen();
  if (!std::cout.flush()) outcome.Update(SystemError("cannot write the output"));
  if (outcome.ok()) return 0;
  std::cerr << "terse: " << Printable(MessageOf(outcome)) << '\n';
  return 1;
}

Command Command::Subcommand(const std::string& name, const std::string& help) {
  return {*app_->add_subcommand(name, help)->require_subcommand(0, 1), *chosen_};
}

Command& Command::Argument(const std::string& name, std::string& target, const std::string& help) {
  app_->add_option(name, target, help)->required()->type_name("");
  return *this;
}

Command& Command::Option(const std::string& name, const std::string& value_name,
                         std::optional<std::string>& target, const std::string& help) {
  const auto set = [&target](const std::string& value) { target = value; };
  app_->add_option_function<std::string>(name, set, help)->type_name(value_name);
  return *this;
}

Command& Command::Option(const std::string& name, const std::string& value_name,
                         std::vector<std::string>& target, const std::string& help) {
  app_->add_option(name, target, help)->type_name(value_name)->allow_extra_args(false);
  return *this;
}

Command& Command::Flag(const std::string& name, bool& target, const std::string& help) {
  app_->add_flag_callback(name, [&target] { target = true; }, help);
  return *this;
}

void Command::OnRun(Action action) {
  app_->callback([chosen = chosen_, action = std::move(action)] { *chosen = action; });
}

}  // namespace terse::cli
