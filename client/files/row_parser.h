// Turns the records of a table into points.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "client/files/layout.h"
#include "client/files/row.h"
#include "client/files/time_parser.h"

namespace engram::files {

// It refers to the arguments of its constructor, which must outlive it.
class RowParser {
 public:
  RowParser(const Table& table, const Layout& layout, const ReadOptions& options, bool live);

  // An error names the line and the cell. FailedPrecondition means that the cell could be read in
  // two ways, which other rows may settle: see Learn().
  absl::Status Parse(const Record& record, Row* row);

  // Whether `record` is a total, a footnote or the header again.
  bool IsAside(const Record& record) const;

  // Looks at a row for a sign of the date order and the decimal mark. Conclude() draws on weaker
  // signs too, once there are no more rows to look at.
  void Learn(const Record& record);
  void Conclude();
  int settled_questions() const { return (times_.settled() ? 1 : 0) + (mark_ != 0 ? 1 : 0); }

  // Prepares for another pass over the rows.
  void Restart() { times_.Restart(); }

  const std::vector<std::string>& series_names() const { return series_names_; }

 private:
  std::string_view TimeText(const Record& record);
  absl::Status ParseSeries(std::string_view cell, Row* row);
  absl::Status ParseValue(const Record& record, int column, FieldKind kind, Value* value);
  absl::StatusOr<double> ParseNumberCell(std::string_view cell, bool quoted);
  absl::Status CellError(const Record& record, int column, std::string_view text,
                         const absl::Status& problem) const;

  const Table& table_;
  const Layout& layout_;
  const ReadOptions& options_;
  TimeParser times_;
  std::string joined_time_;
  char mark_;                    // The decimal mark, or 0 while it is unknown.
  std::string marks_elsewhere_;  // The decimal marks of the columns that are not read.
  std::vector<std::string> series_names_;
  std::map<std::string, int, std::less<>> series_indexes_;
};

}  // namespace engram::files
