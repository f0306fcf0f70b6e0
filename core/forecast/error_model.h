// How wrong the forecasts at one horizon tend to be. A regression foresees the size of the next
// error, and the spread of past errors in units of that size gives the intervals, whatever their
// shape.
#pragma once

#include <array>
#include <span>

#include "core/base/archive.h"
#include "core/base/running_mean.h"
#include "core/forecast/clues.h"
#include "core/forecast/regression.h"

namespace engram {

class ErrorModel {
 public:
  static constexpr int kInputs = Clues::kDoubts + 9;

  // What was foreseen of one forecast's error, in the field's units, and what from.
  struct Guess {
    double size = 0;
    double typical = 0;
    std::array<float, kInputs> inputs = {};
    uint8_t hour = 0;

    void Persist(Archive& archive) { archive(size, typical, inputs, hour); }
  };

  // What else bears on an error's size, in the field's units.
  struct Circumstances {
    double spread = 1;
    double latest_change = 0;
    double forecast_change = 0;
    double height = 0;  // Of the forecast above the long-run mean.
    Micros clock = 0;   // At the forecast's time.
  };

  explicit ErrorModel(double span) : regression_(kInputs, span) {}

  // `next_step` is the model for horizon 1, which hears of a rough spell first.
  Guess Foresee(const Clues& clues, const Circumstances& now, const ErrorModel& next_step) const;

  // `spread` is the one that the guess was made with.
  void Observe(const Guess& guess, double error, double spread, bool learn);

  // The error, in units of its foreseen size, that a share `level` of errors lie below.
  double Quantile(double level) const;

  // The mean absolute error lately.
  double typical() const { return typical_.mean(); }

  void Persist(Archive& archive);

 private:
  static constexpr int kBins = 128;

  RunningMean latest_{3};
  RunningMean recent_{16};
  RunningMean typical_{100};
  RunningMean long_run_{500};
  std::array<float, 24> by_hour_ = {};  // Errors over the typical one, less 1.
  Regression regression_;
  std::array<float, kBins> counts_ = {};
};

}  // namespace engram
