// Reads the values of flags that are more than a number or a word.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "client/commands/options.h"

namespace engram::commands {

absl::StatusOr<Micros> ParseDurationFlag(const std::string& text);  // "30s", "1h30m" or "7d".
absl::StatusOr<Micros> ParsePositiveDuration(const std::string& text);
absl::StatusOr<Micros> ParseTimeFlag(const std::string& text);  // "2024-01-31 09:30", in UTC.
absl::StatusOr<std::vector<int>> ParseHorizons(const std::string& text);      // "1,5" or "1-48".
absl::StatusOr<std::vector<double>> ParseCoverages(const std::string& text);  // "0.5,0.9", "90%".
absl::StatusOr<char> ParseDelimiter(const std::string& text);                 // ";" or "tab".
Field ParseField(const std::string& text);  // "speed" or "state:category".

// Both take "NAME=VALUE".
absl::StatusOr<std::pair<std::string, std::string>> ParseLabel(const std::string& text);
absl::StatusOr<std::pair<std::string, double>> ParseParameter(const std::string& text);

}  // namespace engram::commands
