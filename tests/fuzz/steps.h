// Drives a model with points that a fuzzer chooses.
#pragma once

#include <fuzzer/FuzzedDataProvider.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <string>

#include "core/model/model.h"

namespace engram::fuzz {

inline void Require(bool condition, std::string_view claim) {
  if (condition) return;
  std::fprintf(stderr, "Failed: %s\n", std::string(claim).c_str());
  std::abort();
}

inline double AnyNumber(FuzzedDataProvider& input) {
  using Limits = std::numeric_limits<double>;
  const double scale =
      input.PickValueInArray({1.0, 0.0, 1e-3, 1e9, 1e150, 1e300, Limits::max(), Limits::min(),
                              Limits::denorm_min(), Limits::infinity(), Limits::quiet_NaN()});
  return scale * (1 - input.ConsumeIntegral<uint8_t>() / 128.0);
}

// Point `index` of a simulated hourly stream.
inline Point OrdinaryPoint(const Config& config, int64_t index) {
  Point point;
  point.time = 1'700'000'000 * kSecond + index * kHour;
  for (const Field& field : config.fields) {
    if (field.kind == FieldKind::kNumber) {
      point.values.emplace_back(static_cast<double>(std::abs(index % 24 - 12) + index * 7 % 3));
    } else {
      point.values.emplace_back(std::string(1, static_cast<char>('a' + index % 5)));
    }
  }
  return point;
}

// Gives the model `count` points from `first` on, which `input` bends for as long as it lasts, and
// then makes every read.
inline void Step(Model& model, FuzzedDataProvider& input, int64_t first, int count) {
  Result result;
  Micros shift = 0;
  for (int64_t index = first; index < first + count; ++index) {
    Point point = OrdinaryPoint(model.config(), index);
    const auto bends = input.ConsumeIntegral<uint8_t>();
    if ((bends & 1) != 0) {
      shift = input.ConsumeIntegral<int8_t>() *
              input.PickValueInArray({Micros{1}, kMinute, kHour, kWeek, kLatestTime / 100});
    }
    point.time = std::clamp(*point.time + shift, kEarliestTime, kLatestTime);
    if ((bends & 6) == 6) point.time.reset();
    point.new_sequence = (bends & 24) == 24;
    point.learn = (bends & 96) != 96;
    if ((bends & 128) != 0) {
      Value& value = point.values[input.ConsumeIntegral<uint8_t>() % point.values.size()];
      value = value.index() == 0 ? Value(AnyNumber(input)) : input.ConsumeRandomLengthString(2);
    }
    if (model.Check(point).ok()) model.Observe(point, &result);
    // What the server indexes with.
    Require(!result.alert || static_cast<size_t>(result.alert->field) < point.values.size(),
            "an alert blames a field of the model");
  }
  for (const Alert& alert : model.alerts()) {
    Require(static_cast<size_t>(alert.field) < model.config().fields.size() &&
                !ReasonText(alert.reason).empty(),
            "a kept alert has a field and a reason");
  }
  model.Precedents();
  model.Stats();
  Require(model.MemoryBytes() <= 2 * kMaxModelBytes, "memory is bounded");
}

}  // namespace engram::fuzz
