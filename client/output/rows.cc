#include "client/output/rows.h"

#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "client/output/format.h"

namespace engram::output {

// Takes the cells of a line in the order of the columns.
class RowWriter::Line {
 public:
  Line(const RowWriter& writer, std::string* out)
      : columns_(writer.columns_), json_(writer.format_ == RowFormat::kJsonLines), out_(out) {}

  void Empty(int count = 1) {
    for (int i = 0; i < count; ++i) {
      Start();
      if (json_) out_->append("null");
    }
  }

  void Number(double value) {
    if (!std::isfinite(value)) return Empty();
    Start();
    AppendNumber(value, out_);
  }

  void Integer(int64_t value) {
    Start();
    AppendInteger(value, out_);
  }

  void Flag(bool value) {
    Start();
    if (json_) {
      out_->append(value ? "true" : "false");
    } else {
      out_->push_back(value ? '1' : '0');
    }
  }

  void Text(std::string_view text) {
    if (text.empty()) return Empty();
    Start();
    (json_ ? AppendJsonText : AppendCsvText)(text, out_);
  }

  // One of our own names, which needs no escaping.
  void Word(std::string_view word) {
    Start();
    Quote();
    out_->append(word);
    Quote();
  }

  void Time(std::optional<Micros> time) {
    if (!time) return Empty();
    Start();
    Quote();
    AppendTime(*time, out_);
    Quote();
  }

  void End() {
    if (json_) out_->push_back('}');
    out_->push_back('\n');
  }

 private:
  void Quote() {
    if (json_) out_->push_back('"');
  }

  void Start() {
    if (next_ > 0) out_->push_back(',');
    if (json_) out_->append(next_ == 0 ? "{\"" : "\"").append(columns_[next_]).append("\":");
    ++next_;
  }

  const std::vector<std::string>& columns_;
  const bool json_;
  std::string* out_;
  size_t next_ = 0;
};

RowWriter::RowWriter(const Config& config, RowFormat format, bool series, bool sequence)
    : config_(config),
      format_(format),
      categories_(config.fields[0].kind == FieldKind::kCategory),
      series_(series),
      sequence_(sequence),
      columns_({"timestamp", "value", "status", "anomaly_score", "alert"}) {
  for (const int horizon : config.horizons) {
    for (const char* name : {"forecast_", "lower_", "upper_"}) {
      columns_.push_back(absl::StrCat(name, horizon));
    }
  }
  columns_.insert(columns_.end(), {"reason", "expected", "field", "raw_anomaly", "warming_up"});
  for (const int horizon : config.horizons) {
    if (categories_) columns_.push_back(absl::StrCat("probability_", horizon));
    // The widest interval, which is the last, has the plain columns.
    for (size_t i = 0; !categories_ && i + 1 < config.coverages.size(); ++i) {
      for (const char* name : {"lower", "upper"}) {
        columns_.push_back(absl::StrFormat("%s%g_%d", name, 100 * config.coverages[i], horizon));
      }
    }
  }
  if (categories_ || sequence_) columns_.emplace_back("position");
  if (categories_) columns_.emplace_back("violation");
  if (sequence_) columns_.emplace_back("sequence");
  if (series_) columns_.emplace_back("series");
}

void RowWriter::AppendHeader(std::string* out) const {
  if (format_ == RowFormat::kCsv) absl::StrAppend(out, absl::StrJoin(columns_, ","), "\n");
}

void RowWriter::Append(const files::Row& row, std::string_view series, const Result& result,
                       std::string* out) const {
  if (format_ == RowFormat::kNone) return;
  Line line(*this, out);
  line.Time(row.point.time);
  if (const auto* number = std::get_if<double>(row.point.values.data())) {
    line.Number(*number);
  } else {
    line.Text(std::get<std::string>(row.point.values[0]));
  }
  line.Word(StatusName(result.status));
  line.Number(result.anomaly_score);
  line.Flag(result.alert.has_value());
  AppendForecasts(result, line);
  AppendAlert(result, line);
  line.Number(result.raw_anomaly);
  line.Flag(result.warming_up);
  AppendExtraForecasts(result, line);
  if (categories_ || sequence_) line.Integer(result.position);
  if (categories_) line.Flag(result.violation);
  if (sequence_) line.Text(row.sequence);
  if (series_) line.Text(series);
  line.End();
}

void RowWriter::AppendForecasts(const Result& result, Line& line) const {
  for (size_t i = 0; i < config_.horizons.size(); ++i) {
    const Forecast* forecast = i < result.forecasts.size() ? &result.forecasts[i] : nullptr;
    if (forecast != nullptr && !forecast->categories.empty()) {
      line.Text(forecast->categories[0].category);
      line.Empty(2);
    } else if (forecast != nullptr && !categories_ && !forecast->intervals.empty()) {
      line.Number(forecast->value);
      line.Number(forecast->intervals.back().lower);
      line.Number(forecast->intervals.back().upper);
    } else {
      line.Empty(3);
    }
  }
}

void RowWriter::AppendExtraForecasts(const Result& result, Line& line) const {
  for (size_t i = 0; i < config_.horizons.size(); ++i) {
    const Forecast* forecast = i < result.forecasts.size() ? &result.forecasts[i] : nullptr;
    if (categories_) {
      const bool ranked = forecast != nullptr && !forecast->categories.empty();
      line.Number(ranked ? forecast->categories[0].probability : NAN);
      continue;
    }
    for (size_t k = 0; k + 1 < config_.coverages.size(); ++k) {
      const bool known = forecast != nullptr && k < forecast->intervals.size();
      line.Number(known ? forecast->intervals[k].lower : NAN);
      line.Number(known ? forecast->intervals[k].upper : NAN);
    }
  }
}

void RowWriter::AppendAlert(const Result& result, Line& line) const {
  if (!result.alert) return line.Empty(3);
  const Field& field = config_.fields.at(result.alert->field);
  line.Word(ReasonName(result.alert->reason));
  if (field.kind == FieldKind::kCategory) {
    line.Text(result.alert->expected_category);
  } else {
    line.Number(result.alert->expected);
  }
  line.Text(field.name);
}

}  // namespace engram::output
