// What a user may say about a file. Whatever is left empty is worked out from the file itself.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "client/files/date.h"
#include "core/model/config.h"

namespace engram::files {

// What a time that is one plain number counts.
enum class TimeUnit : uint8_t {
  kSeconds,  // This and the next three count from 1970.
  kMilliseconds,
  kMicroseconds,
  kNanoseconds,
  kSpreadsheetDays,  // Local days from 1899-12-30.
  kCalendar,         // No count, but a date without separators: 2024, 202401 or 20240131.
};

// A column is given by its name, in any case, or by its position counted from 1.
struct ReadOptions {
  std::vector<std::string> time_columns;  // "none" reads the file without times.
  std::vector<Field> fields;              // Each is named for its column.
  std::string series_column;              // "none" says that the file is one series.
  std::string sequence_column;
  std::vector<std::string> missing_marks;  // Beyond the usual ones.
  std::optional<bool> header;
  char delimiter = 0;
  char decimal_mark = 0;
  std::optional<DateOrder> date_order;
  std::optional<TimeUnit> time_unit;
  absl::TimeZone zone;  // Of times that carry no offset. UTC by default.
};

}  // namespace engram::files
