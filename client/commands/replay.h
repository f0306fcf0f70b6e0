// All that `backtest` and `stream` share: rows in from a file, results and a summary out.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "client/commands/options.h"
#include "client/commands/progress.h"
#include "client/files/reader.h"
#include "client/output/rows.h"
#include "client/output/summary.h"

namespace engram::commands {

// The reading half, Run(), and the writing half, Emit() and Flush(), may be on different threads.
class Replay {
 public:
  // `time_zone` is that of times with no offset; empty is UTC.
  static absl::StatusOr<std::unique_ptr<Replay>> Open(const FileOptions& options,
                                                      const std::string& time_zone);

  const files::Reader& reader() const { return *reader_; }
  bool has_series() const { return reader_->layout().series.has_value(); }
  std::string series_name(int series) const {
    return has_series() ? reader_->series_names()[series] : "";
  }

  // The file's fields. A lone one takes its name from `existing`, a model's fields, if it can.
  std::vector<Field> Fields(std::span<const Field> existing) const;

  // Must come before the rest. `config` is resolved.
  void Begin(const Config& config, const Settings& settings);

  // Hands all rows to `take`, up to `chunk_rows` at a time. Before any wait, for input or to keep a
  // pace, and at the end, `drain` must have all their results emitted.
  absl::Status Run(size_t chunk_rows,
                   const std::function<absl::Status(std::span<files::Row>)>& take,
                   const std::function<absl::Status()>& drain);

  void Emit(const files::Row& row, std::string_view series, const Result& result);

  // Prints what was emitted, if that is a good amount or `all` is set.
  absl::Status Flush(bool all);

  // Prints the summary. `stats` are those of this run, by series.
  const output::Summary& Finish(std::vector<ModelStats> stats);

 private:
  using Clock = std::chrono::steady_clock;

  Replay(FileOptions options, std::unique_ptr<files::Reader> reader);

  // When the next row is to be sent, if the replay is paced.
  std::optional<Clock::time_point> DueTime(const files::Row& row);

  const FileOptions options_;
  std::unique_ptr<files::Reader> reader_;
  int64_t rows_read_ = 0;
  Clock::time_point start_;
  std::optional<Micros> first_time_;

  std::optional<output::RowWriter> writer_;
  std::optional<Progress> progress_;
  std::string text_;
  output::Summary summary_;
};

// The indexes of the rows of each series that occurs, in order.
std::vector<std::vector<size_t>> GroupBySeries(std::span<const files::Row> rows);

}  // namespace engram::commands
