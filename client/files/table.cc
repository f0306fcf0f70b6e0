#include "client/files/table.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <tuple>

#include "client/files/date.h"
#include "client/files/names.h"
#include "client/files/number.h"
#include "client/files/text.h"

namespace engram::files {
namespace {

using Records = std::span<const Record>;

CellKind KindOf(std::string_view cell) {
  if (IsMissingMark(cell)) return CellKind::kEmpty;
  if (IsNumber(cell)) return CellKind::kNumber;
  if (IsClock(cell)) return CellKind::kClock;
  return ScanTime(cell) ? CellKind::kDate : CellKind::kText;
}

bool IsTyped(CellKind kind) { return kind != CellKind::kEmpty && kind != CellKind::kText; }

bool HasTypedCell(const Record& record) {
  for (int i = 0; i < record.size(); ++i) {
    if (IsTyped(KindOf(record[i]))) return true;
  }
  return false;
}

// Excel's way to name the delimiter, in a first line of "sep=;".
char DeclaredDelimiter(std::string_view line) {
  return line.size() == 5 && SameWord(line.substr(0, 4), "sep=") ? line[4] : '\0';
}

std::vector<Record> SplitAll(std::span<const std::string> lines, char delimiter) {
  std::vector<Record> records;
  Splitter splitter(delimiter);
  for (size_t i = 0; i < lines.size(); ++i) {
    const bool declaration = i == 0 && DeclaredDelimiter(lines[0]) != 0;
    if (declaration || (!splitter.inside_quotes() && IsComment(lines[i]))) continue;
    if (splitter.Add(lines[i], static_cast<int64_t>(i) + 1) && !splitter.record().blank()) {
      records.push_back(splitter.record());
    }
  }
  return records;
}

// The rows to judge the table by: titles come first, so later rows are the safer guide.
Records TypicalRows(Records records, bool live) {
  if (live) return records.last(std::min<size_t>(records.size(), 1));
  const Records later = records.subspan(records.size() / 2);
  const bool footer = later.size() > 1 && IsTotalLabel(later.back()[0]);
  return later.first(later.size() - (footer ? 1 : 0));
}

// A comma is the last choice, because it also occurs inside numbers and dates.
char FindDelimiter(std::span<const std::string> lines, bool live) {
  if (const char declared = lines.empty() ? '\0' : DeclaredDelimiter(lines[0])) return declared;
  char splits_text = 0;
  for (const char delimiter : {'\t', ';', '|', ','}) {
    const std::vector<Record> records = SplitAll(lines, delimiter);
    const Records rows = TypicalRows(records, live);
    const auto split = std::ranges::count_if(rows, [](auto& row) { return row.separators() > 0; });
    if (split == 0 || 2 * split < std::ssize(rows)) continue;
    if (std::ranges::any_of(rows, HasTypedCell)) return delimiter;
    if (splits_text == 0) splits_text = delimiter;
  }
  return splits_text != 0 ? splits_text : ',';
}

// Each column gets the commonest kind of its cells that are not empty.
std::vector<Column> FindKinds(Records rows) {
  std::vector<int> widths;
  std::vector<std::array<int, 5>> counts;
  for (const Record& row : rows) {
    widths.push_back(row.separators() + 1);
    if (row.size() > std::ssize(counts)) counts.resize(row.size());
    for (int i = 0; i < row.size(); ++i) ++counts[i][static_cast<size_t>(KindOf(row[i]))];
  }
  std::ranges::sort(widths);
  std::vector<Column> columns(widths[widths.size() / 2]);
  for (size_t i = 0; i < std::min(columns.size(), counts.size()); ++i) {
    counts[i][static_cast<size_t>(CellKind::kEmpty)] = 0;
    columns[i].kind =
        static_cast<CellKind>(std::ranges::max_element(counts[i]) - counts[i].begin());
  }
  return columns;
}

// Whether a flag gives `cell` as the name of a column.
bool IsNamedByFlag(std::string_view cell, const ReadOptions& options) {
  const auto names = [&](const std::string& flag) {
    return !cell.empty() && ColumnPosition(flag) < 0 && SameWord(flag, cell);
  };
  return std::ranges::any_of(options.time_columns, names) ||
         std::ranges::any_of(options.fields, names, &Field::name) || names(options.series_column) ||
         names(options.sequence_column);
}

// How much a row looks like the header. Larger is likelier.
std::tuple<int, int, int> HeaderRank(const Record& row, const ReadOptions& options) {
  int flagged = 0;
  int familiar = 0;
  int filled = 0;
  for (int i = 0; i < row.size(); ++i) {
    flagged += IsNamedByFlag(row[i], options) ? 1 : 0;
    familiar += IsTimeName(row[i]) || IsValueName(row[i]) || IsCategoryName(row[i]) ? 1 : 0;
    filled += row[i].empty() || IsNumber(row[i]) ? 0 : 1;
  }
  return {flagged, familiar, filled};
}

// A damaged row must count as data too, so that it is reported and not passed over as a title.
bool LooksLikeData(const Record& row, std::span<const Column> columns) {
  const auto dates = std::ranges::find(columns, CellKind::kDate, &Column::kind);
  const std::string_view date = row[static_cast<int>(dates - columns.begin())];
  if (dates != columns.end()) {
    if (KindOf(date) == CellKind::kDate && row.separators() > 0) return true;
    if (date.empty() || !IsDigit(date[0])) return false;
  }
  bool all_missing = true;
  for (int i = 0; i < std::ssize(columns); ++i) {
    const CellKind kind = KindOf(row[i]);
    if (IsTyped(kind) && kind == columns[i].kind) return true;
    all_missing = all_missing && (kind == CellKind::kEmpty || !IsTyped(columns[i].kind));
  }
  return all_missing && row.separators() + 1 >= std::ssize(columns) && columns.size() == 1;
}

// Categories may be digits, words or both, so what they look like says nothing of where data
// starts.
std::vector<Column> WithoutCategories(std::vector<Column> columns, const Record& header,
                                      const ReadOptions& options) {
  for (const Field& field : options.fields) {
    for (int i = 0; i < std::ssize(columns) && field.kind == FieldKind::kCategory; ++i) {
      if (SameWord(field.name, header[i])) columns[i].kind = CellKind::kText;
    }
  }
  return columns;
}

size_t FindFirstDataRow(Records records, std::span<const Column> all_columns,
                        const ReadOptions& options) {
  const auto named = std::ranges::find_if(
      records, [&](const Record& row) { return std::get<0>(HeaderRank(row, options)) > 0; });
  std::vector<Column> columns(all_columns.begin(), all_columns.end());
  size_t first = options.header.value_or(false) ? 1 : 0;
  if (named != records.end() && options.header.value_or(true)) {
    columns = WithoutCategories(std::move(columns), *named, options);
    first = named - records.begin() + 1;
  }
  if (std::ranges::any_of(columns, IsTyped, &Column::kind)) {
    while (first < records.size() && !LooksLikeData(records[first], columns)) ++first;
  } else if (first == 0 && !options.header) {
    // In a table of nothing but text, only a familiar name gives a header away.
    first = std::get<1>(HeaderRank(records[0], options)) > 0 ? 1 : 0;
  }
  return first;
}

std::optional<Record> FindHeader(Records above, size_t width, const ReadOptions& options) {
  std::optional<Record> header;
  for (const Record& row : above) {
    const auto rank = HeaderRank(row, options);
    // A title has fewer cells than the table. So has a header over rows that were split wrongly.
    const bool familiar = std::get<0>(rank) + std::get<1>(rank) > 0;
    if (!familiar && row.separators() == 0 && width > 1) continue;
    if (!header || rank >= HeaderRank(*header, options)) header = row;
  }
  return header;
}

// Between the header and the data there may be units, but a row with a figure in it is data.
bool HoldsFigure(const Record& row, std::span<const Column> columns) {
  const bool dated = std::ranges::count(columns, CellKind::kDate, &Column::kind) > 0;
  for (int i = 0; i < std::ssize(columns); ++i) {
    if (columns[i].kind != CellKind::kNumber) continue;
    const std::string_view cell = row[i];
    if (!dated && IsMissingMark(cell)) return true;
    if (IsNumber(cell.substr(0, cell.find(' '))) || IsNumber(cell.substr(cell.rfind(' ') + 1))) {
      return true;
    }
  }
  return false;
}

// Scientific tools write the header as the last comment: "# time,value".
std::optional<Record> FindCommentedHeader(std::span<const std::string> lines, const Table& table) {
  const int64_t above = table.rows[0].line() - 2;
  if (above < 0 || !lines[above].starts_with('#') || table.columns.size() < 2) return std::nullopt;
  Splitter splitter(table.delimiter);
  const bool fits = splitter.Add(std::string_view(lines[above]).substr(1), above + 1) &&
                    splitter.record().size() == std::ssize(table.columns);
  return fits ? std::optional(splitter.record()) : std::nullopt;
}

}  // namespace

Table FindTable(std::span<const std::string> lines, const ReadOptions& options, bool live) {
  Table table;
  table.delimiter = options.delimiter != 0 ? options.delimiter : FindDelimiter(lines, live);
  const std::vector<Record> records = SplitAll(lines, table.delimiter);
  if (records.empty()) return table;

  size_t first = FindFirstDataRow(records, FindKinds(TypicalRows(records, live)), options);
  if (first == records.size()) return table;
  table.columns = FindKinds(Records(records).subspan(first));

  std::optional<Record> header;
  const bool seek_header = options.header.value_or(true);
  if (seek_header)
    header = FindHeader(Records(records).first(first), table.columns.size(), options);
  while (header && records[first - 1].line() > header->line() &&
         HoldsFigure(records[first - 1], table.columns)) {
    --first;
  }
  table.rows.assign(records.begin() + static_cast<ptrdiff_t>(first), records.end());
  table.skipped_rows = static_cast<int>(first) - (header ? 1 : 0);
  if (seek_header && !header) header = FindCommentedHeader(lines, table);
  if (header) {
    table.has_header = true;
    table.columns.resize(header->separators() + 1);
    for (int i = 0; i < header->size(); ++i) table.columns[i].name = (*header)[i];
  }
  return table;
}

bool IsComment(std::string_view line) {
  if (!line.starts_with('#')) return line.starts_with("```");
  // A row may start with a column called "#", or with a spreadsheet's error value.
  const size_t end = line.find_first_of(",;\t|");
  return end != 1 && !IsMissingMark(line.substr(0, end));
}

int ColumnPosition(std::string_view flag) {
  int position = 0;
  const auto parsed = std::from_chars(flag.data(), flag.data() + flag.size(), position);
  return parsed.ptr == flag.data() + flag.size() && position > 0 ? position - 1 : -1;
}

}  // namespace engram::files
