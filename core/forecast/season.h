// What a field usually does at each moment of one calendar cycle, such as a day or a week.
#pragma once

#include <cstdint>
#include <vector>

#include "core/base/archive.h"
#include "core/base/time.h"
#include "core/encoding/scale.h"

namespace engram {

// Moments are found by the wall clock, so gaps and clock changes cannot put a season out of step.
class Season {
 public:
  struct Bin {
    double last = 0;       // The value one cycle ago.
    double quick = 0;      // A robust mean over the last few cycles.
    double steady = 0;     // The same over many.
    double deviation = 0;  // The mean distance from `quick`.
    uint8_t cycles = 0;    // How many have been seen, up to a cap.

    Bin Tamed(const Scale& scale) const {
      return {scale.Tame(last), scale.Tame(quick), scale.Tame(steady),
              Bound(deviation, 0, 2 * scale.spread()), cycles};
    }

    void Persist(Archive& archive) { archive(last, quick, steady, deviation, cycles); }
  };

  // A cycle has a bin for each sampling interval, up to `most_bins`.
  explicit Season(int most_bins) : most_bins_(most_bins) {}

  // Sets the cycle's length, or switches the season off with 0. What it knows outlives a change of
  // interval.
  void Fit(Micros period, Micros interval);

  void Learn(Micros clock, double value, const Scale& scale);

  // Moves every moment's value by `amount`.
  void Shift(double amount);

  // Null if no earlier cycle has a value there.
  const Bin* At(Micros clock) const {
    if (bins_.empty()) return nullptr;
    const Bin& bin = bins_[Index(clock)];
    return bin.cycles > 0 ? &bin : nullptr;
  }

  Micros period() const { return period_; }

  void Persist(Archive& archive);

 private:
  int Index(Micros clock) const {
    const Micros phase = clock % period_;
    return static_cast<int>((phase < 0 ? phase + period_ : phase) * std::ssize(bins_) / period_);
  }
  void CloseBin(const Scale& scale);

  int most_bins_;
  Micros period_ = 0;
  std::vector<Bin> bins_;
  // The bin that the stream is in takes the mean of its points when the stream leaves it.
  int open_index_ = 0;
  double open_sum_ = 0;
  double open_count_ = 0;
};

}  // namespace engram
