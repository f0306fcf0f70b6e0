// Reads a table of points as people really save it. docs/files.md lists the forms that it takes.
//
// A file is checked whole before its first row is given out, and its rows come in time order. That
// takes constant memory if they are in order already. Live input comes as it arrives, and no row's
// meaning depends on a later one.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "client/files/input.h"
#include "client/files/layout.h"
#include "client/files/record.h"
#include "client/files/row.h"
#include "client/files/row_parser.h"

namespace engram::files {

class Reader {
 public:
  static absl::StatusOr<std::unique_ptr<Reader>> Open(std::unique_ptr<Input> input,
                                                      ReadOptions options);

  // False at the end, or on an error: see status().
  bool Next(Row* row);
  const absl::Status& status() const { return status_; }

  // See Input::OnWait().
  void OnWait(std::function<bool()> callback) { input_->OnWait(std::move(callback)); }

  const Layout& layout() const { return layout_; }
  std::optional<int64_t> row_count() const { return row_count_; }  // Unknown for live input.

  // By Row::series. Empty without a series column. For live input, it grows as rows are read.
  const std::vector<std::string>& series_names() const { return parser_->series_names(); }

  // The name of the column that is forecast, or empty.
  const std::string& value_name() const { return table_.columns[layout_.values[0]].name; }

  // Sentences on what was read and what was passed over, for the user to check.
  std::vector<std::string> Notes() const;

 private:
  struct Tally {
    void Add(std::optional<Micros> time);

    int64_t rows = 0;
    int64_t repeated_times = 0;
    bool ordered = true;
    std::optional<Micros> latest;
  };

  Reader(std::unique_ptr<Input> input, ReadOptions options);

  absl::Status ReadHead();
  absl::Status TryLayout();
  absl::Status Survey();
  absl::Status Sort();
  absl::Status RefuseMixedSeries() const;
  void Restart();

  bool NextRecord();
  bool NextInFileOrder(Row* row);
  bool Settle();

  std::unique_ptr<Input> input_;
  const ReadOptions options_;
  absl::Status status_;

  std::vector<std::string> head_;  // The lines that the layout was worked out from.
  int64_t line_number_ = 0;
  Table table_;
  Layout layout_;
  std::optional<Splitter> splitter_;
  std::optional<RowParser> parser_;
  int64_t asides_ = 0;
  int64_t first_aside_line_ = 0;

  Tally tally_;
  std::optional<int64_t> row_count_;
  std::deque<Row> unsorted_;                      // Every row, if the file is out of order.
  std::vector<std::pair<Micros, size_t>> order_;  // Their times and indexes, sorted.
  size_t next_ = 0;
  std::vector<std::optional<std::string>> sequences_;  // The present one of each series.
};

}  // namespace engram::files
