#include "client/commands/replay.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <thread>

#include "absl/container/flat_hash_map.h"
#include "client/commands/io.h"
#include "client/files/text.h"

namespace engram::commands {
namespace {

std::string InputName(const std::string& path) { return path == "-" ? "standard input" : path; }

}  // namespace

Replay::Replay(FileOptions options, std::unique_ptr<files::Reader> reader)
    : options_(std::move(options)), reader_(std::move(reader)) {}

absl::StatusOr<std::unique_ptr<Replay>> Replay::Open(const FileOptions& options,
                                                     const std::string& time_zone) {
  files::ReadOptions read = options.read;
  if (!time_zone.empty() && !absl::LoadTimeZone(time_zone, &read.zone)) {
    return absl::InvalidArgumentError("unknown time zone " + files::Quoted(time_zone) +
                                      "; give an IANA name, such as Europe/Berlin");
  }
  absl::StatusOr<std::unique_ptr<files::Input>> input = files::Input::Open(options.path);
  absl::StatusOr<std::unique_ptr<files::Reader>> reader =
      input.ok() ? files::Reader::Open(*std::move(input), read) : input.status();
  if (!reader.ok()) {
    return About(InputName(options.path), absl::InvalidArgumentError(reader.status().message()));
  }
  if (options.speed > 0 && (*reader)->layout().time.empty()) {
    return absl::InvalidArgumentError("--speed needs a file with times; use --rate");
  }
  return std::unique_ptr<Replay>(new Replay(options, *std::move(reader)));
}

std::vector<Field> Replay::Fields(std::span<const Field> existing) const {
  std::vector<Field> fields = reader_->layout().fields;
  for (size_t i = 0; i < fields.size() && fields.size() == existing.size(); ++i) {
    if (fields.size() == 1 || files::SameWord(fields[i].name, existing[i].name)) {
      fields[i].name = existing[i].name;
    }
  }
  return fields;
}

void Replay::Begin(const Config& config, const Settings& settings) {
  const bool terminal = isatty(STDOUT_FILENO) != 0;
  const auto format =
      options_.format.value_or(terminal ? output::RowFormat::kNone : output::RowFormat::kCsv);
  writer_.emplace(config, format, has_series(), reader_->layout().sequence.has_value());
  writer_->AppendHeader(&text_);
  // Rows in a pipe may well reach the same terminal, and would tear the bar.
  const bool rows_apart =
      format == output::RowFormat::kNone || (!terminal && lseek(STDOUT_FILENO, 0, SEEK_CUR) >= 0);
  if (!options_.quiet && isatty(STDERR_FILENO) != 0 && rows_apart) {
    progress_.emplace(reader_->row_count());
  }
  summary_.title = std::filesystem::path(InputName(options_.path)).filename();
  summary_.config = config;
  summary_.learning = settings.learning;
}

absl::Status Replay::Run(size_t chunk_rows,
                         const std::function<absl::Status(std::span<files::Row>)>& take,
                         const std::function<absl::Status()>& drain) {
  std::vector<files::Row> chunk;
  absl::Status status;
  const auto hand_over = [&] {
    if (!chunk.empty() && status.ok()) status = take(chunk);
    chunk.clear();
  };
  const auto catch_up = [&] {
    hand_over();
    status.Update(drain());
    status.Update(Flush(/*all=*/true));
    return status.ok();
  };
  reader_->OnWait(catch_up);
  for (files::Row row; status.ok() && reader_->Next(&row);) {
    if (const auto due = DueTime(row); due && *due > Clock::now() && catch_up()) {
      std::this_thread::sleep_until(*due);
    }
    row.point.learn = !options_.score_only;
    chunk.push_back(row);
    if (chunk.size() == chunk_rows) hand_over();
  }
  reader_->OnWait(nullptr);
  catch_up();
  progress_.reset();
  if (!status.ok() || reader_->status().ok()) return status;
  return About(InputName(options_.path), absl::InvalidArgumentError(reader_->status().message()));
}

std::optional<Replay::Clock::time_point> Replay::DueTime(const files::Row& row) {
  if (options_.rate == 0 && options_.speed == 0) return std::nullopt;
  if (rows_read_ == 0) {
    start_ = Clock::now();
    first_time_ = row.point.time;
  }
  const double seconds = options_.rate > 0 ? static_cast<double>(rows_read_) / options_.rate
                                           : static_cast<double>(*row.point.time - *first_time_) /
                                                 kSecond / options_.speed;
  ++rows_read_;
  const std::chrono::duration<double> wait(std::clamp(seconds, 0.0, 1e9));
  return start_ + std::chrono::duration_cast<Clock::duration>(wait);
}

void Replay::Emit(const files::Row& row, std::string_view series, const Result& result) {
  writer_->Append(row, series, result, &text_);
  summary_.Add(row, result);
}

absl::Status Replay::Flush(bool all) {
  if (progress_) progress_->Update(summary_.rows, summary_.alerts);
  if (summary_.rows == 0 || (!all && text_.size() < kPrintBytes)) return absl::OkStatus();
  absl::Status status = Print(text_);
  text_.clear();
  return status;
}

const output::Summary& Replay::Finish(std::vector<ModelStats> stats) {
  summary_.notes = reader_->Notes();
  summary_.series.resize(stats.size());
  for (size_t i = 0; i < stats.size(); ++i) {
    summary_.series[i].name = series_name(static_cast<int>(i));
    summary_.series[i].stats = std::move(stats[i]);
  }
  if (!options_.quiet) PrintToStderr(output::SummaryText(summary_));
  return summary_;
}

std::vector<std::vector<size_t>> GroupBySeries(std::span<const files::Row> rows) {
  std::vector<std::vector<size_t>> groups;
  absl::flat_hash_map<int, size_t> places;
  for (size_t i = 0; i < rows.size(); ++i) {
    const auto [place, added] = places.try_emplace(rows[i].series, groups.size());
    if (added) groups.emplace_back();
    groups[place->second].push_back(i);
  }
  return groups;
}

}  // namespace engram::commands
