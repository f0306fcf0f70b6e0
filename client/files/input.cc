#include "client/files/input.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "absl/strings/str_cat.h"

namespace engram::files {
namespace {

constexpr size_t kReadBytes = size_t{64} << 10;

bool Readable(int fd, int timeout_ms) {
  pollfd request = {.fd = fd, .events = POLLIN, .revents = 0};
  return poll(&request, 1, timeout_ms) > 0;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Input>> Input::Open(const std::string& path) {
  const int fd = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (fd < 0) return absl::ErrnoToStatus(errno, "cannot open it");
  struct stat info = {};
  const bool seekable = path != "-" && fstat(fd, &info) == 0 && S_ISREG(info.st_mode);
  return std::make_unique<Input>(fd, /*live=*/!seekable);
}

Input::Input(int fd, bool live) : fd_(fd), live_(live) {}

Input::~Input() { close(fd_); }

bool Input::NextLine(std::string_view* line) {
  size_t length = 0;
  bool ended = false;
  do {
    if (after_return_ && begin_ < end_) {
      after_return_ = false;
      if (buffer_[begin_] == '\n') ++begin_;
    }
    // Fill() ends the bytes with a zero, which stops this search as a zero in the file does.
    length += std::strcspn(buffer_.c_str() + begin_ + length, "\r\n");
    ended = begin_ + length < end_;
  } while (!ended && length <= kMaxRowBytes && Fill());
  if (!status_.ok() || (!ended && length == 0)) return false;

  ++line_number_;
  if (length > kMaxRowBytes) {
    status_ = absl::InvalidArgumentError(absl::StrCat("line ", line_number_, " is over 1 MiB"));
    return false;
  }
  if (ended && buffer_[begin_ + length] == '\0') {
    status_ = absl::InvalidArgumentError(
        absl::StrCat("line ", line_number_, " holds a zero byte, as UTF-16 text, a workbook or ",
                     "an archive does; save the table as \"CSV UTF-8\""));
    return false;
  }
  *line = std::string_view(buffer_).substr(begin_, length);
  if (line->starts_with("\xEF\xBB\xBF")) line->remove_prefix(3);  // A byte-order mark.
  after_return_ = ended && buffer_[begin_ + length] == '\r';
  begin_ += length + (ended ? 1 : 0);
  return true;
}

bool Input::Fill() {
  if (!status_.ok() || offset_ >= size_) return false;
  if (live_ && on_wait_ && !Readable(fd_, 0) && !on_wait_()) {
    status_ = absl::CancelledError();
    return false;
  }
  if (begin_ > 0) std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_ + 1);
  end_ -= begin_;
  begin_ = 0;
  if (buffer_.size() < end_ + kReadBytes) buffer_.resize(end_ + kReadBytes);

  const auto wanted = static_cast<size_t>(std::min<int64_t>(kReadBytes, size_ - offset_));
  ssize_t count = 0;
  while ((count = read(fd_, buffer_.data() + end_, wanted)) < 0) {
    if (errno != EINTR && errno != EAGAIN) {
      status_ = absl::ErrnoToStatus(errno, "cannot read it");
      return false;
    }
    Readable(fd_, -1);
  }
  if (count == 0) size_ = offset_;
  offset_ += count;
  end_ += static_cast<size_t>(count);
  buffer_[end_] = '\0';
  return count > 0;
}

void Input::Rewind() {
  if (lseek(fd_, 0, SEEK_SET) != 0) status_ = absl::ErrnoToStatus(errno, "cannot read it again");
  buffer_.clear();
  begin_ = end_ = 0;
  offset_ = line_number_ = 0;
  after_return_ = false;
}

}  // namespace engram::files
