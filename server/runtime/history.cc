#include "server/runtime/history.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "proto/convert.h"
#include "server/runtime/limits.h"

namespace engram {

History::History(const Config& config)
    : capacity_(config.preset == "compact" ? kCompactHistoryPoints : kHistoryPoints),
      horizon_(config.horizons.front()),
      coverage_(config.coverages.back()) {}

void History::Add(std::optional<Micros> time, double value, const Result& result) {
  Step step{.time = time.value_or(0),
            .score = static_cast<float>(result.anomaly_score),
            .timed = time.has_value(),
            .has_value = std::isfinite(value),
            .alert = result.alert.has_value()};
  if (step.has_value) step.value = value;
  if (!result.forecasts.empty() && !result.forecasts[0].intervals.empty()) {
    const Forecast& forecast = result.forecasts[0];
    const Interval& widest = forecast.intervals.back();
    step.has_forecast = std::isfinite(forecast.value + widest.lower + widest.upper);
    if (step.has_forecast) {
      step.has_target = forecast.time.has_value();
      step.target = std::clamp(forecast.time.value_or(0), kEarliestTime, kLatestTime);
      step.forecast = forecast.value;
      step.lower = widest.lower;
      step.upper = widest.upper;
    }
  }
  score_ = result.anomaly_score;
  raw_anomaly_ = result.raw_anomaly;
  if (steps_.size() < capacity_) return steps_.push_back(step);
  steps_[oldest_] = step;
  oldest_ = (oldest_ + 1) % capacity_;
}

void History::Describe(int64_t points, v1::GetHistoryResponse* out) const {
  for (size_t i = 0; i < steps_.size(); ++i) {
    const Step& step = At(i);
    v1::HistoryPoint* point = out->add_points();
    point->set_index(points - static_cast<int64_t>(steps_.size() - i));
    point->set_anomaly_score(step.score);
    point->set_alert(step.alert);
    if (step.timed) ToProto(step.time, point->mutable_time());
    if (step.has_value) point->set_value(step.value);
    if (!step.has_forecast) continue;
    Forecast forecast;
    forecast.horizon = static_cast<int>(horizon_);
    if (step.has_target) forecast.time = step.target;
    forecast.value = step.forecast;
    forecast.intervals = {{coverage_, step.lower, step.upper}};
    ToProto(forecast, point->mutable_forecast());
  }
}

void History::Summarize(ModelSummary* summary) const {
  if (steps_.empty()) return;
  constexpr double kNone = std::numeric_limits<double>::quiet_NaN();
  const Step& latest = At(steps_.size() - 1);
  const Step* earlier = ForecastFor(steps_.size() - 1);
  summary->value = latest.has_value ? latest.value : kNone;
  summary->expected = earlier ? earlier->forecast : kNone;
  summary->lower = earlier ? earlier->lower : kNone;
  summary->upper = earlier ? earlier->upper : kNone;
  summary->anomaly_score = score_;
  summary->raw_anomaly = raw_anomaly_;
}

const History::Step* History::ForecastFor(size_t index) const {
  return index >= horizon_ && At(index - horizon_).has_forecast ? &At(index - horizon_) : nullptr;
}

void History::Persist(Archive& archive) {
  archive.Growing(steps_, capacity_);
  // Doubling from an odd size would overshoot the ring.
  if (archive.reading()) steps_.reserve(std::bit_ceil(steps_.size()));
  archive(oldest_, score_, raw_anomaly_);
  archive.Require(oldest_ == 0 || (oldest_ < capacity_ && steps_.size() == capacity_));
}

void History::Step::Persist(Archive& archive) {
  archive(time, value, target, forecast, lower, upper, score);
  archive(timed, has_value, has_target, has_forecast, alert);
  archive.Require(IsValidTime(time) && IsValidTime(target));
}

}  // namespace engram
