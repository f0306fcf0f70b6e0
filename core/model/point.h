// What goes into a model, and what comes out.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "core/anomaly/alert.h"
#include "core/base/time.h"
#include "core/forecast/forecast.h"

namespace engram {

// A number or a category. For a field of either kind, NaN, infinity and "" mean a missing value.
using Value = std::variant<double, std::string>;

struct Point {
  std::optional<Micros> time;            // Without one, the point follows the last by one interval.
  absl::InlinedVector<Value, 1> values;  // One for each of Config::fields, in that order.
  bool new_sequence = false;             // Nothing before this point is its context.
  bool learn = true;                     // False scores the point without learning from it.
};

// Only a point that is `kOk` changes what a model knows.
enum class PointStatus : uint8_t {
  kOk,
  kMissing,    // The first field has no value. Other fields may go missing freely.
  kLate,       // Before the model's latest time.
  kDuplicate,  // The latest time again, with the same values.
};
inline constexpr int kPointStatuses = 4;

// "ok", "missing", "late" or "duplicate".
std::string_view StatusName(PointStatus status);

struct Result {
  PointStatus status = PointStatus::kOk;
  // One for each horizon. A point that is not `kOk` repeats the forecasts that stand.
  std::vector<Forecast> forecasts;
  double anomaly_score = 0;  // In [0, 1].
  double raw_anomaly = 0;    // The share of active columns that were not predicted.
  std::optional<Alert> alert;
  bool warming_up = true;  // No alert is raised meanwhile.
  int64_t position = 0;    // In the present sequence, counted from 1. Zero unless `kOk`.
  bool violation = false;  // The first field is a category that the sequence so far rules out.

  bool operator==(const Result&) const = default;
};

// A past moment that the present resembles.
struct Precedent {
  std::optional<Micros> time;
  double similarity = 0;  // In [0, 1].

  bool operator==(const Precedent&) const = default;
};

}  // namespace engram
