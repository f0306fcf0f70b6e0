// Watches a number field for several signs of trouble: a sudden error, a lasting one, an unusual
// level, a pattern that the memories do not know, and a value that has stuck.
#pragma once

#include <optional>

#include "core/anomaly/finding.h"
#include "core/anomaly/gauge.h"
#include "core/base/archive.h"
#include "core/base/running_mean.h"
#include "core/base/tick.h"

namespace engram {

// How strange the memories find the point, each from 0 to 1. Without a memory, its part is zero.
struct Novelty {
  double brief = 0;     // The best precedent's mismatch over the last few values,
  double lasting = 0;   // over many,
  double shape = 0;     // and over their changes.
  double bursting = 0;  // The temporal memory's raw anomaly.
};

struct NumberEvidence {
  double value = 0;
  double forecast = 0;  // The latest one for horizon 1.
  double foreseen_error = 0;
  double typical_error = 0;
  std::optional<double> seasonal;  // What is usual at this time of day.
  double low = 0;                  // The usual range.
  double spread = 1;
  Novelty novelty;
};

class NumberWatch {
 public:
  Finding Observe(const NumberEvidence& evidence, const Tick& tick);

  void Persist(Archive& archive);

 private:
  static constexpr double kSudden = 3;  // Points that a signal is smoothed over.
  static constexpr double kLasting = 24;
  static constexpr double kOffsetSpan = 100;

  // A smoothed signal, with the gauge that measures it.
  struct Sign {
    RunningMean signal;
    Gauge gauge = {};

    double Measure(double x, const Gauge::Rules& rules) {
      signal.Add(x);
      return gauge.Measure(signal.mean(), rules);
    }
    void Persist(Archive& archive) { archive(signal, gauge); }
  };

  // A smoothed size, over its own long-run mean.
  struct Excess {
    RunningMean size;
    RunningMean usual{8000};

    double Measure(double x, const Gauge::Rules& rules);
    void Persist(Archive& archive) { archive(size, usual); }
  };

  // The point's distances from what was expected, in the field's units.
  struct Deviations {
    double error = 0;      // From the forecast.
    double scaled = 0;     // The same, over the root of the foreseen error.
    double level = 0;      // The value itself, unless it is absurd.
    double baseline = 0;   // A slow expectation, which an incident hardly moves.
    double departure = 0;  // From that.
  };

  double LeastPeak(const NumberEvidence& evidence);
  void ReadSigns(const NumberEvidence& evidence, const Deviations& deviations,
                 const Gauge::Rules& rules, bool first_day, Finding& finding);
  Deviations Deviate(const NumberEvidence& evidence, const Tick& tick, double least);
  std::optional<double> Stuck(double value, bool learn);
  double Oddness(const NumberEvidence& evidence, const Deviations& deviations,
                 const Gauge::Rules& rules);

  Sign error_{RunningMean(kSudden)};
  Gauge scaled_error_;
  Sign bias_{RunningMean(kLasting)};
  Sign level_{RunningMean(kLasting)};
  Sign drift_{RunningMean(2 * kLasting)};
  Sign bursting_{RunningMean(10)};
  Gauge range_;
  Gauge shape_;
  Gauge runs_;
  Excess odd_departure_{RunningMean(kSudden)};
  Excess odd_error_{RunningMean(kSudden)};
  Excess odd_moment_{RunningMean(1)};
  Excess odd_pattern_{RunningMean(1)};
  RunningMean long_error_{2000};
  RunningMean stillness_{200};  // The share of points that repeat the one before.
  RunningMean centre_{50};
  RunningMean offset_{kOffsetSpan};  // From the seasonal value.
  double previous_ = 0;
  double age_ = 0;             // Points since the start, or since the last big incident.
  double greatest_least_ = 0;  // The largest that a least peak has been.
  double run_ = 0;             // Of repeats.
};

}  // namespace engram
