// Measures a signal against its own past peaks, so that one threshold suits every signal of every
// series: a spiky series has high peaks, and a calm one low ones.
#pragma once

#include <array>
#include <cstdint>

#include "core/base/archive.h"
#include "core/base/running_mean.h"

namespace engram {

class Gauge {
 public:
  struct Rules {
    double least_peak = 1;  // Positive.
    // The least peak again, in mean absolute deviations. It keeps plain noise from ever reading
    // high.
    double least_deviations = 0;
    double strictness = 1;  // Multiplies the peaks that were seen.
    bool learn = true;
  };

  // How many usual peaks `signal` lies above its mean; negative if below. Zero until it has
  // seen a peak.
  double Read(double signal, const Rules& rules) const;

  // How many times its highest peak `signal` lies from its mean, either way, if that is a record.
  double Record(double signal, const Rules& rules) const;

  void Learn(double signal, const Rules& rules);

  double Measure(double signal, const Rules& rules) {
    const double reading = Read(signal, rules);
    if (rules.learn) Learn(signal, rules);
    return reading;
  }

  void Persist(Archive& archive);

 private:
  static constexpr int kPeaks = 12;
  static constexpr int kDelay = 16;

  // The highest peaks on one side of the mean. A block of points gives one peak, so that one
  // incident cannot supply them all.
  struct Side {
    std::array<float, kPeaks> logs;  // Highest first.
    double block_peak = 0;
    double usual = 0;  // Their geometric mean, which one huge peak sways little.

    Side();
    void Refresh(int counted, double least_peak);
    void CloseBlock();
    void Persist(Archive& archive) { archive(logs, block_peak, usual); }
  };

  double AtLeast(double peak, const Rules& rules) const;

  RunningMean mean_{1000};
  RunningMean deviation_{1000};
  // Deviations wait here before they count, so that a slow rise is not its own yardstick.
  std::array<double, kDelay> waiting_ = {};
  std::array<Side, 2> sides_;  // Above the mean, and below.
  uint32_t points_ = 0;
};

}  // namespace engram
