#pragma once

#include <functional>

#include "cli/commands.hpp"

namespace brisant::cli {

/// A command that is ready to run. Those that only print a text, such as --help, give no verdict.
using Command = std::function<std::optional<Verdict>(const runtime::Communicator&)>;

/// Needs no MPI. For bad usage, the command that it returns throws.
Command parseCommandLine(int argc, char** argv);

}  // namespace brisant::cli
