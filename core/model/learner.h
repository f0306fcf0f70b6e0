// Joins the stages that a point passes once its time is settled:
//
//   encoder -> memories -> a forecaster and a watch for each field -> detector
#pragma once

#include <cstddef>
#include <span>
#include <variant>
#include <vector>

#include "core/anomaly/detector.h"
#include "core/base/archive.h"
#include "core/encoding/point_encoder.h"
#include "core/model/config.h"
#include "core/model/field_models.h"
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
  bool warming_up() const { return detector_.warming_up(); }

  void Persist(Archive& archive);

 private:
  Alert Explain(std::span<const Value> values, int field, double score) const;

  PointEncoder encoder_;
  Memories memories_;
  std::vector<std::variant<NumberModel, CategoryModel>> fields_;
  Detector detector_;
  // Scratch, with one for each field.
  std::vector<float> surprises_;
  std::vector<Finding> findings_;
};

}  // namespace engram
