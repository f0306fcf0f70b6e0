// Finds the table in the first lines of a file: its delimiter, header and kinds of column.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/files/options.h"
#include "client/files/record.h"

namespace engram::files {

enum class CellKind : uint8_t { kEmpty, kNumber, kDate, kClock, kText };

struct Column {
  std::string name;  // Empty without a header.
  CellKind kind = CellKind::kEmpty;
};

struct Table {
  char delimiter = ',';
  std::vector<Column> columns;
  std::vector<Record> rows;  // The rows of data among the lines. Empty if there is none yet.
  bool has_header = false;
  int skipped_rows = 0;  // Titles, units and the like above the data. Comments do not count.
};

// `lines` start at the first line. For `live` input, the last of them is the first that may be
// data.
Table FindTable(std::span<const std::string> lines, const ReadOptions& options, bool live);

// A '#' comment, or the fence around a table that was copied from Markdown.
bool IsComment(std::string_view line);

// The index that a flag such as "3" gives, or -1 if it is no position.
int ColumnPosition(std::string_view flag);

}  // namespace engram::files
