// Simulated streams, and a model that is easy to feed with them.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <numbers>
#include <string>
#include <utility>
#include <vector>

#include "core/base/random.h"
#include "core/model/model.h"

namespace engram {

inline constexpr Micros kMonday = 1'704'067'200 * kSecond;  // 2024-01-01, in UTC.

// Standard normal, near enough.
inline double Noise(Random& random) {
  double sum = -6;
  for (int i = 0; i < 12; ++i) sum += random.Uniform();
  return sum;
}

// From 50 to 150 and back, once a `period`.
inline double Wave(Micros time, Micros period = kDay) {
  const double phase = static_cast<double>(time % period) / static_cast<double>(period);
  return 100 + 50 * std::sin(2 * std::numbers::pi * phase);
}

inline Config CategoryConfig(Algorithm algorithm = Algorithm::kHybrid) {
  Config config;
  config.algorithm = algorithm;
  config.fields = {{"event", FieldKind::kCategory}};
  return config;
}

// What happened over a stretch of points.
struct Stretch {
  std::vector<Alert> alerts;
  std::vector<double> errors;  // The mean absolute error at each horizon.
  double coverage = 0;         // At the first horizon.
};

class Feeder {
 public:
  using Signal = std::function<double(Micros)>;

  explicit Feeder(Micros first_interval = 5 * kMinute, const Config& config = {})
      : model(Model::Create(config, absl::LoadTimeZone).value()), interval(first_interval) {}

  const Result& Send(const Point& point) {
    EXPECT_EQ(model.Check(point), absl::OkStatus());
    model.Observe(point, &result);
    return result;
  }

  const Result& SendAt(Micros time, Value value) {
    return Send({.time = time, .values = {std::move(value)}});
  }

  const Result& Next(Value value) {
    return SendAt(std::exchange(now, now + interval), std::move(value));
  }

  // Sends `signal`, plus noise with the standard deviation `noise`, for `duration`.
  Stretch Run(Micros duration, const Signal& signal, double noise = 0) {
    Stretch stretch;
    const ModelStats before = model.Stats();
    for (const Micros end = now + duration; now < end;) {
      if (Next(signal(now) + noise * Noise(random)).alert) stretch.alerts.push_back(*result.alert);
    }
    const ModelStats after = model.Stats();
    for (size_t i = 0; i < after.accuracy.size(); ++i) {
      ErrorSums sums = after.accuracy[i].lifetime;
      sums.Add(before.accuracy[i].lifetime, -1);
      stretch.errors.push_back(sums.error / sums.count);
      if (i == 0) stretch.coverage = sums.Coverage();
    }
    return stretch;
  }

  Model model;
  Result result;
  Micros interval;
  Micros now = kMonday;
  Random random{7};
};

inline double Daily(Micros time) { return Wave(time); }

inline Feeder::Signal Constant(double value) {
  return [value](Micros /*time*/) { return value; };
}

inline void PrintTo(const Alert& alert, std::ostream* out) {
  *out << ReasonName(alert.reason) << " at point " << alert.index << ": " << alert.value << " for "
       << alert.expected;
}

}  // namespace engram
