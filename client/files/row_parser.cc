#include "client/files/row_parser.h"

#include <algorithm>
#include <limits>

#include "absl/strings/str_cat.h"
#include "client/files/names.h"
#include "client/files/number.h"
#include "client/files/text.h"
#include "core/base/text.h"

namespace engram::files {
namespace {

absl::Status CheckLabel(std::string_view cell) {
  if (cell.size() > kMaxNameBytes) {
    return absl::InvalidArgumentError(absl::StrCat("is over ", kMaxNameBytes, " bytes long"));
  }
  if (IsUtf8(cell)) return absl::OkStatus();
  return absl::InvalidArgumentError("is not UTF-8; save the file as \"CSV UTF-8\"");
}

}  // namespace

RowParser::RowParser(const Table& table, const Layout& layout, const ReadOptions& options,
                     bool live)
    : table_(table),
      layout_(layout),
      options_(options),
      times_(options, layout.time_unit, live),
      mark_(options.decimal_mark) {}

absl::Status RowParser::Parse(const Record& record, Row* row) {
  if (record.size() > std::ssize(table_.columns)) {
    return absl::InvalidArgumentError(
        absl::StrCat("line ", record.line(), " has ", record.size(), " cells, up to ",
                     Quoted(record[record.size() - 1]), ", in a table of ", table_.columns.size(),
                     "; put quotes around any cell that holds the delimiter, or set --delimiter"));
  }
  if (const auto column = layout_.series) {
    const absl::Status status = ParseSeries(record[*column], row);
    if (!status.ok()) return CellError(record, *column, record[*column], status);
  }
  if (const auto column = layout_.sequence) {
    row->sequence = record[*column];
    const absl::Status status = CheckLabel(row->sequence);
    if (!status.ok()) return CellError(record, *column, row->sequence, status);
  }
  row->point.values.resize(layout_.values.size());
  for (size_t i = 0; i < layout_.values.size(); ++i) {
    const int column = layout_.values[i];
    const absl::Status status =
        ParseValue(record, column, layout_.fields[i].kind, &row->point.values[i]);
    if (!status.ok()) return CellError(record, column, record[column], status);
  }
  // The time comes last: reading it moves the parser on, so nothing may fail afterwards.
  if (!layout_.time.empty()) {
    const std::string_view text = TimeText(record);
    const absl::StatusOr<Micros> time = times_.Parse(text, row->series);
    if (!time.ok()) return CellError(record, layout_.time[0], text, time.status());
    row->point.time = *time;
  }
  return absl::OkStatus();
}

std::string_view RowParser::TimeText(const Record& record) {
  if (layout_.time.size() == 1) return record[layout_.time[0]];
  joined_time_.clear();
  for (const int column : layout_.time) {
    std::string_view part = record[column];
    if (part.empty()) return {};  // The parts after it would slip into its place.
    if (table_.columns[column].kind == CellKind::kNumber) ConsumeBack(part, ".0");
    if (!joined_time_.empty()) joined_time_ += ' ';
    joined_time_ += part;
  }
  return joined_time_;
}

absl::Status RowParser::ParseSeries(std::string_view cell, Row* row) {
  auto known = series_indexes_.find(cell);
  if (known == series_indexes_.end()) {
    if (cell.empty()) return absl::InvalidArgumentError("names no series");
    if (absl::Status status = CheckLabel(cell); !status.ok()) return status;
    if (series_names_.size() == kMaxSeries) {
      return absl::InvalidArgumentError(
          absl::StrCat("is one series more than ", kMaxSeries, "; check --series-column"));
    }
    known = series_indexes_.emplace(cell, series_names_.size()).first;
    series_names_.emplace_back(cell);
  }
  row->series = known->second;
  return absl::OkStatus();
}

absl::Status RowParser::ParseValue(const Record& record, int column, FieldKind kind, Value* value) {
  std::string_view cell = record[column];
  if (std::ranges::count(options_.missing_marks, cell) > 0) cell = {};
  if (kind == FieldKind::kCategory) {
    value->emplace<std::string>(cell);
    return CheckLabel(cell);
  }
  const absl::StatusOr<double> number = ParseNumberCell(cell, record.quoted(column));
  if (number.ok()) *value = *number;
  return number.status();
}

absl::StatusOr<double> RowParser::ParseNumberCell(std::string_view cell, bool quoted) {
  if (mark_ == 0 && std::ranges::any_of(cell, [](char c) { return c == '.' || c == ','; })) {
    const bool plain_csv = table_.delimiter == ',' && !quoted && ParseNumber(cell, '.');
    mark_ = plain_csv ? '.' : ImpliedDecimalMark(cell);
    if (mark_ == 0 && IsNumber(cell)) {
      return absl::FailedPreconditionError(
          "could have a decimal mark or a thousands separator; pass --decimal-mark dot or comma");
    }
  }
  const bool plain_csv = table_.delimiter == ',' && !quoted && options_.decimal_mark == 0;
  const char mark = plain_csv || mark_ == 0 ? '.' : mark_;
  if (const std::optional<double> number = ParseNumber(cell, mark)) return *number;
  if (IsMissingMark(cell)) return std::numeric_limits<double>::quiet_NaN();
  if (IsNumber(cell)) {
    return absl::InvalidArgumentError(
        absl::StrCat("is no number with a decimal ", mark == '.' ? "point" : "comma",
                     ", as the other rows or --decimal-mark have it"));
  }
  return absl::InvalidArgumentError("is not a number; mend it, or pass it as --missing");
}

absl::Status RowParser::CellError(const Record& record, int column, std::string_view text,
                                  const absl::Status& problem) const {
  return {problem.code(), absl::StrCat("line ", record.line(), ", ", DescribeColumn(table_, column),
                                       ": ", Quoted(text), " ", problem.message())};
}

bool RowParser::IsAside(const Record& record) const {
  const bool header_again = table_.has_header && std::ranges::all_of(layout_.values, [&](int i) {
                              return !record[i].empty() && record[i] == table_.columns[i].name;
                            });
  if (header_again) return true;
  // With a time in it, a row is data whatever else it says.
  const std::string_view time = layout_.time.empty() ? "" : record[layout_.time[0]];
  if (!time.empty() && (IsDigit(time[0]) || ScanTime(time))) return false;
  const bool one_cell = record.size() == 1 && table_.columns.size() > 1;
  if (one_cell && !layout_.time.empty() && !IsDigit(record[0][0])) return true;
  for (int i = 0; i < record.size(); ++i) {
    if (IsTotalLabel(record[i])) return true;
  }
  return false;
}

void RowParser::Learn(const Record& record) {
  if (!layout_.time.empty()) times_.Learn(TimeText(record));
  for (size_t i = 0; i < layout_.values.size() && mark_ == 0; ++i) {
    if (layout_.fields[i].kind != FieldKind::kNumber) continue;
    ParseNumberCell(record[layout_.values[i]], record.quoted(layout_.values[i])).IgnoreError();
  }
  const int width = std::min(record.size(), static_cast<int>(table_.columns.size()));
  for (int i = 0; i < width && mark_ == 0; ++i) {
    if (layout_.Uses(i) || table_.columns[i].kind != CellKind::kNumber) continue;
    const char mark = ImpliedDecimalMark(record[i]);
    if (mark != 0 && marks_elsewhere_.find(mark) == std::string::npos) marks_elsewhere_ += mark;
  }
}

void RowParser::Conclude() {
  times_.Conclude();
  if (mark_ == 0 && marks_elsewhere_.size() == 1) mark_ = marks_elsewhere_[0];
}

}  // namespace engram::files
