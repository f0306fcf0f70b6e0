// Decides which columns of a table to read, from the flags or, where that is clear, from the table.
#pragma once

#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "client/files/options.h"
#include "client/files/table.h"

namespace engram::files {

// Columns are indexes into Table::columns.
struct Layout {
  std::vector<int> time;  // To be joined in this order. Empty without times.
  std::optional<TimeUnit> time_unit;
  std::vector<int> values;    // One for each of `fields`.
  std::vector<Field> fields;  // A lone field is "value"; several are named for their columns.
  std::optional<int> series;
  std::optional<int> sequence;

  bool Uses(int column) const;
};

// `table` must have a row. An error lists the columns and names the flag to use.
absl::StatusOr<Layout> ChooseLayout(const Table& table, const ReadOptions& options, bool live);

// Such as `column 2 ("value")`.
std::string DescribeColumn(const Table& table, int column);

// `problem`, followed by a list of the columns.
absl::Status ColumnError(const Table& table, const std::string& problem);

}  // namespace engram::files
