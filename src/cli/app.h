#pragma once

#include <memory>
#include <vector>

#include "cli/commands/command.h"

namespace CLI {
class App;
}

namespace basisfit {

std::vector<Command> all_commands();

/// The CLI11 definitions of these commands: what parses the arguments, prints the help, and is
/// turned into the manual page and the completion script.
std::unique_ptr<CLI::App> make_app(const std::vector<Command>& commands);

/// One screen, with its `common` flags.
std::string short_help(const Command& command);

/// Such as "basisfit 1.0.0".
std::string version_line();

}  // namespace basisfit
