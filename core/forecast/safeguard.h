// Keeps a forecast from doing much worse than a naive rule. While one has been doing better, as it
// can in a young model or just after the stream has changed, the forecast leans on it.
#pragma once

#include <array>
#include <cmath>

#include "core/base/archive.h"
#include "core/base/math.h"
#include "core/forecast/accuracy.h"

namespace engram {

class Safeguard {
 public:
  // The readout's forecast, each naive rule's, and the field's median.
  using Candidates = std::array<double, 1 + kNaiveRules + 1>;

  void Learn(const Candidates& candidates, double actual, double spread) {
    for (size_t i = 0; i < errors_.size(); ++i) {
      const double error = Bound(std::abs(actual - candidates[i]) / spread, 1e-9, 20);
      errors_[i] += (error - errors_[i]) / kSpan;
    }
  }

  double Choose(const Candidates& candidates, double spread) const {
    double weights = 1;
    double change = 0;
    for (size_t i = 1; i < errors_.size(); ++i) {
      double weight = Bound(kHandicap * errors_[0] / errors_[i], 0.01, 2);
      for (int power = 1; power < 16; power *= 2) weight *= weight;
      // A naive rule repeats a spike too, so it may pull only so far.
      const double reach = i <= kNaiveRules ? 0.4 * spread : 1e3 * spread;
      weights += weight;
      change += weight * Bound(candidates[i] - candidates[0], -reach, reach);
    }
    return candidates[0] + change / weights;
  }

  void Persist(Archive& archive) { archive(errors_); }

 private:
  static constexpr double kSpan = 70;
  static constexpr double kHandicap =
      0.85;  // With this share of the readout's error, a rule draws.

  Candidates errors_ = {};  // Lately, in spreads.
};

}  // namespace engram
