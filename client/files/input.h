// The lines of a file or a pipe, whatever their line ends.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace engram::files {

inline constexpr size_t kMaxRowBytes = size_t{1} << 20;

class Input {
 public:
  // "-" is standard input.
  static absl::StatusOr<std::unique_ptr<Input>> Open(const std::string& path);

  // Takes over `fd`. Input that is `live` is read once, as it arrives; any other must be seekable.
  Input(int fd, bool live);
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  ~Input();

  // Sets `line`, without its line end, until the next call. False at the end or on an error.
  bool NextLine(std::string_view* line);

  // Has `callback` run before each wait for more of a live input. Returning false ends the input.
  void OnWait(std::function<bool()> callback) { on_wait_ = std::move(callback); }

  // Goes back to the first line. Rows that were appended since the end was reached stay unread.
  void Rewind();

  bool live() const { return live_; }
  int64_t line_number() const { return line_number_; }
  const absl::Status& status() const { return status_; }

 private:
  bool Fill();

  const int fd_;
  const bool live_;
  std::function<bool()> on_wait_;
  std::string buffer_;
  size_t begin_ = 0;  // The bytes from here to `end_` are still to be returned.
  size_t end_ = 0;
  int64_t offset_ = 0;
  int64_t size_ = INT64_MAX;  // Known once the end has been reached.
  int64_t line_number_ = 0;
  bool after_return_ = false;  // A line feed that comes next belongs to the previous line end.
  absl::Status status_;
};

}  // namespace engram::files
