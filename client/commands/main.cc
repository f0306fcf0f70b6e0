// The `engram` command.

#include <csignal>
#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "client/commands/flags.h"
#include "client/commands/io.h"

namespace engram::commands {
namespace {

int ExitCode(absl::StatusCode code) {
  switch (code) {
    case absl::StatusCode::kOk:
      return 0;
    case absl::StatusCode::kInvalidArgument:
      return 2;
    case absl::StatusCode::kNotFound:
      return 3;
    case absl::StatusCode::kUnavailable:
    case absl::StatusCode::kDeadlineExceeded:
      return 4;
    case absl::StatusCode::kUnauthenticated:
    case absl::StatusCode::kPermissionDenied:
      return 5;
    case absl::StatusCode::kAlreadyExists:
    case absl::StatusCode::kFailedPrecondition:
    case absl::StatusCode::kAborted:
      return 6;
    default:
      return 1;
  }
}

int Main(int argc, const char* const* argv) {
  std::signal(SIGPIPE, SIG_IGN);  // Or else a server that drops a TLS connection could end us.
  // gRPC would log each failed handshake above our own message. A user can still ask for that.
  setenv("GRPC_VERBOSITY", "NONE", 0);
  Options options;
  const absl::StatusOr<Command> command = ParseCommandLine(argc, argv, &options);
  const absl::Status status =
      command.ok() && *command != nullptr ? (*command)(options) : command.status();
  if (IsClosedPipe(status)) return 128 + SIGPIPE;  // What a shell reports of other commands.
  if (!status.ok()) PrintToStderr(absl::StrCat("engram: ", status.message(), "\n"));
  return ExitCode(status.code());
}

}  // namespace
}  // namespace engram::commands

int main(int argc, char** argv) { return engram::commands::Main(argc, argv); }
