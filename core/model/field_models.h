// What a model keeps for each field: a forecaster, and a watch on how its forecasts fare.
#pragma once

#include <span>

#include "core/anomaly/category_watch.h"
#include "core/anomaly/number_watch.h"
#include "core/forecast/category_forecaster.h"
#include "core/forecast/number_forecaster.h"
#include "core/model/memories.h"

namespace engram {

// What one field is given at one point. Only the first field has memories, other fields and
// forecasts; the others are forecast one step ahead from their own past, so that their surprises
// show.
struct FieldStep {
  const PointEncoder& encoder;
  size_t field;
  const Tick& tick;
  const Memories* memories = nullptr;
  std::span<const float> other_fields = {};
  std::span<Forecast> forecasts = {};
};

struct NumberModel {
  NumberForecaster forecaster;
  NumberWatch watch = {};

  // Sets `surprise` to the forecast's error, in spreads.
  Finding Step(const FieldStep& step, float& surprise);
  void Persist(Archive& archive) { archive(forecaster, watch); }
};

struct CategoryModel {
  CategoryForecaster forecaster;
  CategoryWatch watch = {};

  // Sets `surprise` to 1 if the first choice was wrong.
  Finding Step(const FieldStep& step, float& surprise);
  void Persist(Archive& archive) { archive(forecaster, watch); }
};

}  // namespace engram
