// Joins the stages that a point passes once its time is settled:
//
//   encoder -> memories -> a forecaster for each field -> detector
#pragma once

#include <cstddef>
#include <span>
#include <variant>
#include <vector>

#include "core/anomaly/detector.h"
#include "core/base/archive.h"
#include "core/encoding/point_encoder.h"
#include "core/forecast/category_forecaster.h"
#include "core/forecast/number_forecaster.h"
#include "core/model/config.h"
#include "core/model/memories.h"
#include "core/model/parameters.h"
#include "core/model/point.h"

namespace engram {

class Learner {
 public:
  // `config` must be resolved.
  Learner(const Config& config, const Parameters& parameters);

  // The most that such a learner ever holds, to within a few percent.
  static size_t FullBytes(const Config& config, const Parameters& parameters);

  // Fills in the values, intervals and categories of `forecasts`, and what `result` says of
  // anomalies.
  void Step(std::span<const Value> values, const Tick& tick, const AlertSettings& settings,
            std::span<Forecast> forecasts, Result* result);

  const Accuracy& accuracy(size_t horizon_index) const;
  std::vector<Precedent> Precedents() const;
  bool warming_up() const { return seen_ < 100; }

  void Persist(Archive& archive) {
    archive(encoder_, memories_, seen_, quiet_);
    archive.Scratch(forecasters_);
    for (auto& f : forecasters_) std::visit([&](auto& x) { archive(x); }, f);
    archive(surprises_);
  }

 private:
  PointEncoder encoder_;
  Memories memories_;
  std::vector<std::variant<NumberForecaster, CategoryForecaster>> forecasters_;
  std::vector<float> surprises_;  // The latest errors of the first few other fields.
  double seen_ = 0, quiet_ = 0;
};

}  // namespace engram
