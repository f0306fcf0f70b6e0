// The command line of `engram`.
#pragma once

#include "absl/status/statusor.h"
#include "client/commands/commands.h"
#include "client/commands/options.h"

namespace engram::commands {

// Fills in `options` and gives the command to run, or null after printing the help or the version.
absl::StatusOr<Command> ParseCommandLine(int argc, const char* const* argv, Options* options);

}  // namespace engram::commands
