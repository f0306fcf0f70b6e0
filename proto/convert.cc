#include "proto/convert.h"

#include <algorithm>
#include <limits>
#include <string>

#include "absl/strings/str_cat.h"

namespace engram {
namespace {

using google::protobuf::Timestamp;
using JsonValue = google::protobuf::Value;

constexpr int kNanosPerMicro = 1000;
constexpr double kMissingValue = std::numeric_limits<double>::quiet_NaN();

// The API's enums have the library's order, after an UNSPECIFIED that stands for the first.
template <typename Wire, typename Core>
constexpr Wire ToWire(Core value) {
  return static_cast<Wire>(static_cast<int>(value) + 1);
}

template <typename Core>
constexpr Core FromWire(int value, int highest) {
  return static_cast<Core>(std::clamp(value, 1, highest) - 1);
}

static_assert(ToWire<v1::Algorithm>(Algorithm::kNone) == v1::ALGORITHM_NONE);
static_assert(ToWire<v1::FieldKind>(FieldKind::kCategory) == v1::FIELD_KIND_CATEGORY);
static_assert(ToWire<v1::Direction>(Direction::kDown) == v1::DIRECTION_DOWN);
static_assert(ToWire<v1::PointStatus>(PointStatus::kDuplicate) == v1::POINT_STATUS_DUPLICATE);
static_assert(ToWire<v1::AlertReason>(AlertReason::kUnexpectedCategory) ==
              v1::ALERT_REASON_UNEXPECTED_CATEGORY);

absl::Status UnknownEnum(const char* name, int value) {
  return absl::InvalidArgumentError(
      absl::StrCat(value, " is not a known ", name, "; see model.proto for the choices"));
}

template <typename Message>
void SetTime(const std::optional<Micros>& time, Message* out) {
  if (time) ToProto(*time, out->mutable_time());
}

template <typename Message>
std::optional<Micros> TimeOf(const Message& message) {
  if (!message.has_time()) return std::nullopt;
  return FromProto(message.time());
}

bool IsValidTimestamp(const Timestamp& time) {
  return time.seconds() >= kEarliestTime / kSecond && time.seconds() <= kLatestTime / kSecond &&
         time.nanos() >= 0 && time.nanos() < kSecond * kNanosPerMicro;
}

void SumsToProto(const ErrorSums& sums, v1::ErrorSums* out) {
  out->set_count(sums.count);
  out->set_magnitude(sums.magnitude);
  out->set_error(sums.error);
  out->set_covered(sums.covered);
  const auto& [last_value, last_day, last_week] = sums.naive_errors;
  out->set_last_value_error(last_value);
  out->set_last_day_error(last_day);
  out->set_last_week_error(last_week);
}

ErrorSums SumsFromProto(const v1::ErrorSums& sums) {
  return {.count = sums.count(),
          .magnitude = sums.magnitude(),
          .error = sums.error(),
          .covered = sums.covered(),
          .naive_errors = {sums.last_value_error(), sums.last_day_error(), sums.last_week_error()}};
}

absl::Status AppendValue(const JsonValue& value, Point* out) {
  if (value.has_number_value()) {
    out->values.emplace_back(value.number_value());
  } else if (value.has_string_value()) {
    out->values.emplace_back(value.string_value());
  } else if (value.has_null_value() || value.kind_case() == JsonValue::KIND_NOT_SET) {
    out->values.emplace_back(kMissingValue);
  } else {
    return absl::InvalidArgumentError("each of `values` must be a number, a string or null");
  }
  return absl::OkStatus();
}

void ReadForecast(const v1::Forecast& forecast, Forecast* out) {
  out->horizon = forecast.horizon();
  out->time = TimeOf(forecast);
  out->value = forecast.value();
  out->intervals.clear();
  for (const v1::Interval& interval : forecast.intervals()) {
    out->intervals.push_back({interval.coverage(), interval.lower(), interval.upper()});
  }
  out->categories.clear();
  for (const v1::RankedCategory& ranked : forecast.categories()) {
    out->categories.push_back({ranked.category(), ranked.probability()});
  }
}

}  // namespace

void ToProto(Micros time, Timestamp* out) {
  // A timestamp's nanoseconds count forwards, even before 1970.
  const Micros seconds = time / kSecond - (time % kSecond < 0 ? 1 : 0);
  out->set_seconds(seconds);
  out->set_nanos(static_cast<int>(time - seconds * kSecond) * kNanosPerMicro);
}

void ToProto(Micros duration, google::protobuf::Duration* out) {
  out->set_seconds(duration / kSecond);
  out->set_nanos(static_cast<int>(duration % kSecond) * kNanosPerMicro);
}

void ToProto(const Config& config, v1::Config* out) {
  out->set_preset(config.preset);
  if (config.algorithm) out->set_algorithm(ToWire<v1::Algorithm>(*config.algorithm));
  for (const Field& field : config.fields) {
    v1::Field* added = out->add_fields();
    added->set_name(field.name);
    added->set_kind(ToWire<v1::FieldKind>(field.kind));
  }
  out->mutable_horizons()->Add(config.horizons.begin(), config.horizons.end());
  out->mutable_coverages()->Add(config.coverages.begin(), config.coverages.end());
  out->set_time_zone(config.time_zone);
  if (config.interval != 0) ToProto(config.interval, out->mutable_interval());
  out->mutable_parameters()->insert(config.parameters.begin(), config.parameters.end());
}

void ToProto(const Settings& settings, v1::Settings* out) {
  out->set_learning(settings.learning);
  v1::AlertSettings* alerts = out->mutable_alerts();
  alerts->set_sensitivity(settings.alerts.sensitivity);
  alerts->set_direction(ToWire<v1::Direction>(settings.alerts.direction));
  alerts->set_min_deviation(settings.alerts.min_deviation);
}

void ToProto(const ModelStats& stats, v1::Stats* out) {
  out->set_points(stats.points);
  out->set_alerts(stats.alerts);
  if (stats.last_time) ToProto(*stats.last_time, out->mutable_last_time());
  if (stats.interval != 0) ToProto(stats.interval, out->mutable_interval());
  out->set_warming_up(stats.warming_up);
  out->set_mean_raw_anomaly(stats.mean_raw_anomaly);
  for (const Accuracy& accuracy : stats.accuracy) {
    v1::Accuracy* added = out->add_accuracy();
    added->set_horizon(accuracy.horizon);
    SumsToProto(accuracy.lifetime, added->mutable_lifetime());
    SumsToProto(accuracy.recent, added->mutable_recent());
  }
}

void ToProto(const Point& point, v1::Point* out) {
  SetTime(point.time, out);
  out->set_new_sequence(point.new_sequence);
  out->set_score_only(!point.learn);
  const bool single = point.values.size() == 1;
  for (const Value& value : point.values) {
    if (const double* number = std::get_if<double>(&value)) {
      single ? out->set_value(*number) : out->add_values()->set_number_value(*number);
    } else {
      const auto& category = std::get<std::string>(value);
      single ? out->set_category(category) : out->add_values()->set_string_value(category);
    }
  }
}

void ToProto(const Forecast& forecast, v1::Forecast* out) {
  out->set_horizon(forecast.horizon);
  SetTime(forecast.time, out);
  out->set_value(forecast.value);
  for (const Interval& interval : forecast.intervals) {
    v1::Interval* added = out->add_intervals();
    added->set_coverage(interval.coverage);
    added->set_lower(interval.lower);
    added->set_upper(interval.upper);
  }
  for (const RankedCategory& ranked : forecast.categories) {
    v1::RankedCategory* added = out->add_categories();
    added->set_category(ranked.category);
    added->set_probability(ranked.probability);
  }
}

void ToProto(const Precedent& precedent, v1::Precedent* out) {
  SetTime(precedent.time, out);
  out->set_similarity(precedent.similarity);
}

void ToProto(const absl::Status& status, v1::Error* out) {
  out->set_code(status.raw_code());
  out->set_message(std::string(status.message()));
}

void ToProto(const Alert& alert, std::span<const Field> fields, v1::Alert* out) {
  SetTime(alert.time, out);
  out->set_index(alert.index);
  out->set_reason(ToWire<v1::AlertReason>(alert.reason));
  out->set_description(std::string(ReasonText(alert.reason)));
  if (static_cast<size_t>(alert.field) < fields.size()) out->set_field(fields[alert.field].name);
  out->set_field_index(alert.field);
  out->set_score(alert.score);
  out->set_value(alert.value);
  out->set_expected(alert.expected);
  out->set_category(alert.category);
  out->set_expected_category(alert.expected_category);
}

void ToProto(const Result& result, std::span<const Field> fields, v1::Result* out) {
  out->set_status(ToWire<v1::PointStatus>(result.status));
  for (const Forecast& forecast : result.forecasts) ToProto(forecast, out->add_forecasts());
  out->set_anomaly_score(result.anomaly_score);
  out->set_raw_anomaly(result.raw_anomaly);
  if (result.alert) ToProto(*result.alert, fields, out->mutable_alert());
  out->set_warming_up(result.warming_up);
  out->set_position(result.position);
  out->set_violation(result.violation);
}

absl::StatusOr<Micros> FromProto(const google::protobuf::Duration& duration) {
  if (duration.seconds() < 0 || duration.seconds() > kLatestTime / kSecond ||
      duration.nanos() < 0 || duration.nanos() >= kSecond * kNanosPerMicro) {
    return absl::InvalidArgumentError("a duration must be between 0 and 8,000 years");
  }
  return duration.seconds() * kSecond + duration.nanos() / kNanosPerMicro;
}

absl::StatusOr<Config> FromProto(const v1::Config& config) {
  Config out;
  out.preset = config.preset();
  if (!v1::Algorithm_IsValid(config.algorithm())) {
    return UnknownEnum("algorithm", config.algorithm());
  }
  if (config.algorithm() != v1::ALGORITHM_UNSPECIFIED) {
    out.algorithm = FromWire<Algorithm>(config.algorithm(), v1::Algorithm_MAX);
  }
  for (const v1::Field& field : config.fields()) {
    if (!v1::FieldKind_IsValid(field.kind())) return UnknownEnum("field kind", field.kind());
    out.fields.push_back({field.name(), FromWire<FieldKind>(field.kind(), v1::FieldKind_MAX)});
  }
  out.horizons.assign(config.horizons().begin(), config.horizons().end());
  out.coverages.assign(config.coverages().begin(), config.coverages().end());
  out.time_zone = config.time_zone();
  const absl::StatusOr<Micros> interval = FromProto(config.interval());
  if (!interval.ok()) return interval.status();
  out.interval = *interval;
  for (const auto& entry : config.parameters()) out.parameters[entry.first] = entry.second;
  return out;
}

absl::StatusOr<Settings> FromProto(const v1::Settings& settings) {
  Settings out;
  if (settings.has_learning()) out.learning = settings.learning();
  const v1::AlertSettings& alerts = settings.alerts();
  if (alerts.has_sensitivity()) out.alerts.sensitivity = alerts.sensitivity();
  if (!v1::Direction_IsValid(alerts.direction())) {
    return UnknownEnum("direction", alerts.direction());
  }
  out.alerts.direction = FromWire<Direction>(alerts.direction(), v1::Direction_MAX);
  out.alerts.min_deviation = alerts.min_deviation();
  return out;
}

absl::Status FromProto(const v1::Point& point, size_t field_count, Point* out) {
  if (point.has_time() && !IsValidTimestamp(point.time())) {
    return absl::InvalidArgumentError(
        "the time is outside the years 1 to 9999; is `seconds` really in seconds?");
  }
  out->time = TimeOf(point);
  out->new_sequence = point.new_sequence();
  out->learn = !point.score_only();
  out->values.clear();
  if (point.values().empty()) {
    if (point.has_value()) {
      out->values.emplace_back(point.value());
    } else if (point.has_category()) {
      out->values.emplace_back(point.category());
    } else {
      out->values.resize(field_count, kMissingValue);
    }
    return absl::OkStatus();
  }
  if (point.single_case() != v1::Point::SINGLE_NOT_SET) {
    return absl::InvalidArgumentError("set only one of `value`, `category` and `values`");
  }
  if (point.values_size() > kMaxFields) {
    return absl::InvalidArgumentError(absl::StrCat("a point has at most ", kMaxFields, " values"));
  }
  for (const JsonValue& value : point.values()) {
    if (absl::Status status = AppendValue(value, out); !status.ok()) return status;
  }
  return absl::OkStatus();
}

Micros FromProto(const Timestamp& time) {
  return std::clamp(time.seconds(), 2 * kEarliestTime / kSecond, 2 * kLatestTime / kSecond) *
             kSecond +
         time.nanos() / kNanosPerMicro;
}

ModelStats FromProto(const v1::Stats& stats) {
  ModelStats out;
  out.points = stats.points();
  out.alerts = stats.alerts();
  if (stats.has_last_time()) out.last_time = FromProto(stats.last_time());
  out.interval = FromProto(stats.interval()).value_or(0);
  out.warming_up = stats.warming_up();
  out.mean_raw_anomaly = stats.mean_raw_anomaly();
  for (const v1::Accuracy& accuracy : stats.accuracy()) {
    out.accuracy.push_back(
        {accuracy.horizon(), SumsFromProto(accuracy.lifetime()), SumsFromProto(accuracy.recent())});
  }
  return out;
}

Forecast FromProto(const v1::Forecast& forecast) {
  Forecast out;
  ReadForecast(forecast, &out);
  return out;
}

Precedent FromProto(const v1::Precedent& precedent) {
  return {.time = TimeOf(precedent), .similarity = precedent.similarity()};
}

Alert FromProto(const v1::Alert& alert) {
  return {.time = TimeOf(alert),
          .index = alert.index(),
          .reason = FromWire<AlertReason>(alert.reason(), v1::AlertReason_MAX),
          .field = alert.field_index(),
          .score = alert.score(),
          .value = alert.value(),
          .expected = alert.expected(),
          .category = alert.category(),
          .expected_category = alert.expected_category()};
}

absl::Status FromProto(const v1::Error& error) {
  return {static_cast<absl::StatusCode>(error.code()), error.message()};
}

void FromProto(const v1::Result& result, Result* out) {
  out->status = FromWire<PointStatus>(result.status(), v1::PointStatus_MAX);
  out->forecasts.resize(result.forecasts_size());
  for (int i = 0; i < result.forecasts_size(); ++i) {
    ReadForecast(result.forecasts(i), &out->forecasts[i]);
  }
  out->anomaly_score = result.anomaly_score();
  out->raw_anomaly = result.raw_anomaly();
  out->alert.reset();
  if (result.has_alert()) out->alert = FromProto(result.alert());
  out->warming_up = result.warming_up();
  out->position = result.position();
  out->violation = result.violation();
}

}  // namespace engram
