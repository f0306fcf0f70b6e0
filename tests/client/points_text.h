// What the reader made of a string, as one line of text to compare.
#pragma once

#include <string>
#include <string_view>

#include "absl/strings/str_join.h"
#include "client/output/format.h"
#include "tests/client/read_text.h"

namespace engram::files {

// Such as "2024-01-31T09:30:00Z=1.5 2024-01-31T10:00:00Z=2", or "error: " and the message.
inline std::string Points(std::string_view text, const ReadOptions& options = {},
                          bool live = false) {
  const Outcome outcome = ReadText(text, options, live);
  if (!outcome.error.empty()) return "error: " + outcome.error;
  return absl::StrJoin(outcome.rows, " ", [](std::string* out, const Row& row) {
    if (row.point.time) out->append(output::TimeText(row.point.time)).append("=");
    *out += absl::StrJoin(row.point.values, "/", [](std::string* cell, const Value& value) {
      const auto* number = std::get_if<double>(&value);
      *cell += number != nullptr ? output::Exact(*number) : std::get<std::string>(value);
    });
  });
}

inline ReadOptions Columns(std::vector<std::string> time, const std::string& value = "") {
  ReadOptions options;
  options.time_columns = std::move(time);
  if (!value.empty()) options.fields = {{value, FieldKind::kNumber}};
  return options;
}

inline ReadOptions InZone(const std::string& name, ReadOptions options = {}) {
  absl::LoadTimeZone(name, &options.zone);
  return options;
}

}  // namespace engram::files
