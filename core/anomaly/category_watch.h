// Watches a category field for categories that its forecasts gave little chance.
#pragma once

#include <algorithm>

#include "core/anomaly/finding.h"
#include "core/anomaly/gauge.h"
#include "core/base/archive.h"
#include "core/base/math.h"
#include "core/base/running_mean.h"

namespace engram {

class CategoryWatch {
 public:
  // `probability` had been given to the category that came.
  Finding Observe(double probability, bool learn) {
    const double surprise = -Log(Bound(probability, 0.001, 1));
    const double usual = std::max(usual_.mean(), 0.5);
    if (learn) usual_.Add(surprise);
    return {.oddness = surprise / usual,
            .strength = std::max(gauge_.Measure(surprise, {.least_peak = 1, .learn = learn}), 0.0),
            .reason = AlertReason::kUnexpectedCategory};
  }

  void Persist(Archive& archive) { archive(gauge_, usual_); }

 private:
  Gauge gauge_;
  RunningMean usual_{1000};
};

}  // namespace engram
