// Standard output and whole files.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace engram::commands {

// How much output to gather for one write.
inline constexpr size_t kPrintBytes = size_t{64} << 10;

// Writes to standard output.
absl::Status Print(std::string_view text);

// Whether Print() failed because the reader of the output has gone, which needs no message.
bool IsClosedPipe(const absl::Status& status);

void PrintToStderr(std::string_view text);

// For both, "-" is the standard stream. A file is replaced whole or not at all.
absl::StatusOr<std::string> ReadFile(const std::string& path, size_t max_bytes);
absl::Status WriteFile(const std::string& path, std::string_view bytes);

// Finds out before a long run that WriteFile() would fail, or would replace the file `input`.
absl::Status CheckWritable(const std::string& path, const std::string& input);

// Puts "`subject`: " before the message of an error.
absl::Status About(const std::string& subject, const absl::Status& status);

}  // namespace engram::commands
