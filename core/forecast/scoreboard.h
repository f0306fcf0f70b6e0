// Keeps the running accuracy of the forecasts at one horizon.
#pragma once

#include "core/base/archive.h"
#include "core/forecast/accuracy.h"

namespace engram {

class Scoreboard {
 public:
  explicit Scoreboard(int horizon) : accuracy_{.horizon = horizon, .lifetime = {}, .recent = {}} {}

  // `outcome` holds one forecast.
  void Add(const ErrorSums& outcome) {
    constexpr double kFade = 1.0 / 1000;
    accuracy_.lifetime.Add(outcome);
    accuracy_.recent.Add(ErrorSums(accuracy_.recent), -kFade);
    accuracy_.recent.Add(outcome);
  }

  const Accuracy& accuracy() const { return accuracy_; }

  void Persist(Archive& archive) {
    for (ErrorSums* sums : {&accuracy_.lifetime, &accuracy_.recent}) {
      archive(sums->count, sums->magnitude, sums->error, sums->covered, sums->naive_errors);
    }
  }

 private:
  Accuracy accuracy_;
};

}  // namespace engram
