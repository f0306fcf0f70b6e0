#include "client/commands/io.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"

namespace engram::commands {
namespace {

constexpr char kClosedPipe[] = "the output pipe is closed";

// Every such failure is the user's to mend by giving another path, whatever its errno.
absl::Status FileError(const std::string& action, const std::string& path) {
  return absl::InvalidArgumentError(
      absl::ErrnoToStatus(errno, absl::StrCat("cannot ", action, " ", path)).message());
}

bool WriteAll(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(fd, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno == EAGAIN) {
      pollfd request = {.fd = fd, .events = POLLOUT, .revents = 0};
      poll(&request, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

// Such as /dev/stdout, which must be written to and not replaced.
bool IsSpecialFile(const std::string& path) {
  struct stat info = {};
  return lstat(path.c_str(), &info) == 0 && !S_ISREG(info.st_mode);
}

}  // namespace

absl::Status Print(std::string_view text) {
  if (WriteAll(STDOUT_FILENO, text)) return absl::OkStatus();
  if (errno == EPIPE) return absl::CancelledError(kClosedPipe);
  return absl::InternalError(absl::ErrnoToStatus(errno, "cannot write the output").message());
}

bool IsClosedPipe(const absl::Status& status) { return status.message() == kClosedPipe; }

void PrintToStderr(std::string_view text) { WriteAll(STDERR_FILENO, text); }

absl::StatusOr<std::string> ReadFile(const std::string& path, size_t max_bytes) {
  const int fd = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (fd < 0) return FileError("open", path);
  const absl::Cleanup closer = [fd] { close(fd); };
  std::string bytes;
  std::string buffer(kPrintBytes, '\0');
  for (ssize_t count = 0; (count = read(fd, buffer.data(), buffer.size())) != 0;) {
    if (count < 0) return FileError("read", path);
    bytes.append(buffer, 0, count);
    if (bytes.size() > max_bytes) {
      return absl::InvalidArgumentError(absl::StrCat(path, " is over ", max_bytes >> 20, " MiB"));
    }
  }
  return bytes;
}

absl::Status WriteFile(const std::string& path, std::string_view bytes) {
  if (path == "-") return Print(bytes);
  const bool in_place = IsSpecialFile(path);
  const std::string draft = in_place ? path : absl::StrCat(path, ".", getpid(), ".tmp");
  struct stat old = {};
  const mode_t mode = stat(path.c_str(), &old) == 0 ? old.st_mode & 0777 : 0666;
  const int flags = O_WRONLY | O_CREAT | O_CLOEXEC | (in_place ? O_TRUNC : O_EXCL);
  const int fd = open(draft.c_str(), flags, mode);
  if (fd < 0) return FileError("write", path);
  const absl::Cleanup closer = [fd] { close(fd); };
  if (WriteAll(fd, bytes) &&
      (in_place || (fsync(fd) == 0 && rename(draft.c_str(), path.c_str()) == 0))) {
    return absl::OkStatus();
  }
  absl::Status status = FileError("write", path);
  if (!in_place) unlink(draft.c_str());
  return status;
}

absl::Status CheckWritable(const std::string& path, const std::string& input) {
  if (path.empty() || path == "-") return absl::OkStatus();
  std::error_code ignored;
  if (std::filesystem::equivalent(path, input, ignored)) {
    return absl::InvalidArgumentError(path + " is the input; write to another file");
  }
  if (std::filesystem::is_directory(path, ignored)) {
    return absl::InvalidArgumentError(path + " is a folder; give the name of a file");
  }
  const std::filesystem::path folder = std::filesystem::path(path).parent_path() / ".";
  const char* checked = IsSpecialFile(path) ? path.c_str() : folder.c_str();
  return access(checked, W_OK) == 0 ? absl::OkStatus() : FileError("write", path);
}

absl::Status About(const std::string& subject, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(subject, ": ", status.message())};
}

}  // namespace engram::commands
