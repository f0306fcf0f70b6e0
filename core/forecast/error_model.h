// How wrong the forecasts at one horizon tend to be. A regression foresees the size of the next
// error, and the spread of past errors in units of that size gives the intervals, whatever their
// shape.
#pragma once

#include <array>
#include <span>
#include <vector>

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
  };

  // Where a share of errors lie, in units of their foreseen size.
  struct Range {
    double coverage = 0;
    double below = 0;
    double above = 0;

    void Persist(Archive& archive) {
      archive(below, above);
      archive.Require(below <= 0 && above >= 0);
    }
  };

  ErrorModel(double span, std::span<const double> coverages);

  // `next_step` is the model for horizon 1, which hears of a rough spell first.
  Guess Foresee(const Clues& clues, const Circumstances& now, const ErrorModel& next_step) const;

  // `spread` is the one that the guess was made with.
  void Observe(const Guess& guess, double error, double spread, bool learn);

  std::span<const Range> ranges() const { return ranges_; }  // One for each coverage.

  // The mean absolute error lately.
  double typical() const { return typical_.mean(); }

  void Persist(Archive& archive);

 private:
  static constexpr int kBins = 128;

  void Recount();
  double Quantile(double level) const;

  RunningMean latest_{3};
  RunningMean recent_{16};
  RunningMean typical_{100};
  RunningMean long_run_{500};
  std::array<float, 24> by_hour_ = {};  // Errors over the typical one, less 1.
  Regression regression_;
  std::array<float, kBins> counts_ = {};
  double total_ = 0;
  double uncounted_ = 0;
  std::vector<Range> ranges_;
};

}  // namespace engram
