#include "client/files/reader.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/files/text.h"

namespace engram::files {
namespace {

// How much of a file its layout is worked out from. Comments are not counted.
constexpr int kHeadRows = 200;
constexpr size_t kHeadBytes = 2 * kMaxRowBytes;

// After this many rows, live input shows whether it mixes several series.
constexpr int kLiveRowsJudged = 50;

bool HasNumber(const Table& table) {
  return std::ranges::count(table.columns, CellKind::kNumber, &Column::kind) > 0;
}

bool IsAllText(const Table& table) {
  return std::ranges::all_of(table.columns, [](const Column& column) {
    return column.kind == CellKind::kText || column.kind == CellKind::kEmpty;
  });
}

}  // namespace

Reader::Reader(std::unique_ptr<Input> input, ReadOptions options)
    : input_(std::move(input)), options_(std::move(options)) {}

absl::StatusOr<std::unique_ptr<Reader>> Reader::Open(std::unique_ptr<Input> input,
                                                     ReadOptions options) {
  std::unique_ptr<Reader> reader(new Reader(std::move(input), std::move(options)));
  if (absl::Status status = reader->ReadHead(); !status.ok()) return status;
  const bool live = reader->input_->live();
  reader->parser_.emplace(reader->table_, reader->layout_, reader->options_, live);
  reader->Restart();
  if (absl::Status status = live ? absl::OkStatus() : reader->Survey(); !status.ok()) return status;
  return reader;
}

absl::Status Reader::ReadHead() {
  int rows = 0;
  size_t bytes = 0;
  size_t bytes_tried = 0;  // Each try looks at all the lines again.
  std::string_view line;
  while (rows < kHeadRows && bytes < kHeadBytes && bytes_tried < 2 * kHeadBytes &&
         input_->NextLine(&line)) {
    head_.emplace_back(line);
    bytes += line.size() + sizeof(std::string);
    if (Trim(line).empty() || IsComment(line)) continue;
    ++rows;
    if (!input_->live()) continue;
    // Live input cannot wait for a fair sample, so the first row that can be data decides. A line
    // of text may yet prove to be a header, and a line without a number to be part of a title.
    bytes_tried += bytes;
    absl::Status status = TryLayout();
    const bool unsure = IsAllText(table_) && rows == 1 && options_.header.value_or(true);
    if (status.ok() ? !unsure : HasNumber(table_) && table_.has_header) return status;
    if (!status.ok() && table_.rows.size() > 5 && !IsAllText(table_)) return status;
  }
  return input_->status().ok() ? TryLayout() : input_->status();
}

absl::Status Reader::TryLayout() {
  table_ = FindTable(head_, options_, input_->live());
  if (table_.rows.empty()) return absl::InvalidArgumentError("there are no rows of data");
  absl::StatusOr<Layout> layout = ChooseLayout(table_, options_, input_->live());
  if (layout.ok()) layout_ = *layout;
  return layout.status();
}

void Reader::Restart() {
  if (!input_->live()) {
    input_->Rewind();
    head_.clear();
  }
  line_number_ = asides_ = 0;
  splitter_.emplace(table_.delimiter);
  parser_->Restart();
}

absl::Status Reader::Survey() {
  Row row;
  while (NextInFileOrder(&row)) tally_.Add(row.point.time);
  if (!status_.ok()) return status_;
  row_count_ = tally_.rows;
  Restart();
  if (absl::Status status = tally_.ordered ? absl::OkStatus() : Sort(); !status.ok()) return status;
  return RefuseMixedSeries();
}

void Reader::Tally::Add(std::optional<Micros> time) {
  ++rows;
  if (!time) return;
  ordered = ordered && time >= latest;
  repeated_times += time == latest ? 1 : 0;
  latest = time;
}

absl::Status Reader::Sort() {
  order_.reserve(tally_.rows);
  for (Row row; NextInFileOrder(&row);) {
    order_.emplace_back(*row.point.time, unsorted_.size());
    unsorted_.push_back(row);
  }
  std::ranges::sort(order_);
  tally_ = {};
  for (const auto& entry : order_) tally_.Add(entry.first);
  return status_;
}

// Several sensors in one model would give results that look fine and mean nothing.
absl::Status Reader::RefuseMixedSeries() const {
  if (!options_.series_column.empty() || layout_.fields[0].kind == FieldKind::kCategory ||
      tally_.repeated_times < 3 || tally_.repeated_times * 5 < tally_.rows * 2) {
    return absl::OkStatus();
  }
  for (int i = 0; i < std::ssize(table_.columns); ++i) {
    if (layout_.Uses(i) || table_.columns[i].kind == CellKind::kEmpty) continue;
    return ColumnError(
        table_, absl::StrCat(tally_.repeated_times, " of ", tally_.rows, " rows repeat a time. If ",
                             "a column tells series apart, pass it as --series-column; if it is ",
                             "part of the time, add it to --time-column; otherwise pass ",
                             "--series-column none"));
  }
  return absl::OkStatus();
}

bool Reader::Next(Row* row) {
  if (order_.empty()) {
    if (!NextInFileOrder(row)) return false;
  } else {
    if (next_ == order_.size()) return false;
    *row = std::move(unsorted_[order_[next_++].second]);
  }
  if (input_->live()) {
    tally_.Add(row->point.time);
    if (tally_.rows == kLiveRowsJudged) status_ = RefuseMixedSeries();
  }
  if (layout_.sequence) {
    if (row->series >= std::ssize(sequences_)) sequences_.resize(row->series + 1);
    row->point.new_sequence = sequences_[row->series] != row->sequence;
    sequences_[row->series] = row->sequence;
  }
  return status_.ok();
}

bool Reader::NextRecord() {
  // A first column of names may well hold "#1" or "#fff".
  const bool named = layout_.series == 0 || layout_.sequence == 0 ||
                     (layout_.values[0] == 0 && layout_.fields[0].kind == FieldKind::kCategory);
  for (std::string_view line;;) {
    if (line_number_ < std::ssize(head_)) {
      line = head_[line_number_];
    } else if (!input_->NextLine(&line)) {
      break;
    }
    if (++line_number_ < table_.rows[0].line()) continue;
    if (!splitter_->inside_quotes() && IsComment(line) && (!named || line.starts_with("# "))) {
      continue;
    }
    if (splitter_->Add(line, line_number_)) {
      if (!splitter_->record().blank()) return true;
    } else if (line_number_ - splitter_->record().line() > kHeadRows ||
               splitter_->record().bytes() > kMaxRowBytes) {
      break;
    }
  }
  status_ = input_->status();
  if (status_.ok() && splitter_->inside_quotes()) {
    status_ = absl::InvalidArgumentError(
        absl::StrCat("line ", splitter_->record().line(), " opens a quote that is not closed"));
  }
  return false;
}

bool Reader::NextInFileOrder(Row* row) {
  while (status_.ok() && NextRecord()) {
    const Record& record = splitter_->record();
    // Without times, a total parses like any other row.
    const bool total = layout_.time.empty() && !layout_.Uses(0) && IsOneOf(record[0], "total|sum");
    if (!total) {
      status_ = parser_->Parse(record, row);
      while (absl::IsFailedPrecondition(status_) && Settle()) {
        status_ = parser_->Parse(splitter_->record(), row);
      }
      if (status_.ok()) return true;
      if (!absl::IsInvalidArgument(status_) || !parser_->IsAside(splitter_->record())) return false;
      status_ = absl::OkStatus();
    }
    if (asides_++ == 0) first_aside_line_ = splitter_->record().line();
  }
  return false;
}

// The present record can be read in two ways. Tries to settle that from the record itself and, in
// a file, from the rows after it. On success the record is the present one again.
bool Reader::Settle() {
  const absl::Status question = std::exchange(status_, absl::OkStatus());
  const int settled = parser_->settled_questions();
  const int64_t line = line_number_;
  do {
    parser_->Learn(splitter_->record());
  } while (!input_->live() && parser_->settled_questions() == settled && NextRecord());
  if (!status_.ok()) return false;
  if (parser_->settled_questions() == settled) parser_->Conclude();
  if (parser_->settled_questions() == settled) {
    status_ = question;
    return false;
  }
  if (input_->live()) return true;
  input_->Rewind();
  line_number_ = 0;
  while (line_number_ < line && NextRecord()) {
  }
  return status_.ok();
}

std::vector<std::string> Reader::Notes() const {
  const auto describe = [&](const std::vector<int>& columns) {
    return absl::StrJoin(columns, ", ",
                         [&](std::string* out, int i) { *out += DescribeColumn(table_, i); });
  };
  std::vector<std::string> notes = {absl::StrCat(
      "Values are from ", describe(layout_.values),
      layout_.time.empty() ? ", without times" : "; times from " + describe(layout_.time), ".")};
  if (!table_.has_header && IsAllText(table_) && !options_.header) {
    notes.emplace_back("The first row was read as data; if it is a header, pass --header yes.");
  }
  if (table_.skipped_rows > 0) {
    notes.push_back(absl::StrCat("The data starts at line ", table_.rows[0].line(),
                                 "; titles or units above it were passed over."));
  }
  if (asides_ > 0) {
    notes.push_back(absl::StrCat("Totals, footnotes and repeated headers were passed over: ",
                                 asides_, ", from line ", first_aside_line_, "."));
  }
  if (!order_.empty()) notes.emplace_back("The rows were put in time order.");
  return notes;
}

}  // namespace engram::files
