// What a number field has been doing lately, and what it usually does at this time.
#pragma once

#include <array>
#include <cstddef>

#include "core/base/archive.h"
#include "core/base/running_mean.h"
#include "core/base/tick.h"
#include "core/encoding/scale.h"
#include "core/forecast/season.h"

namespace engram {

class Trace {
 public:
  // For daily or rarer points, the year takes the day's place.
  enum Cycle { kDaily, kWeekly, kHourly, kCycles };

  // How the field has stood against one season.
  struct Departure {
    Season::Bin usual;    // At the latest point.
    double now = 0;       // The latest value less `usual.steady`.
    double previous = 0;  // The same, one interval before.
    RunningMean brief{6};
    RunningMean lasting{32};

    void Persist(Archive& archive) { archive(usual, now, previous, brief, lasting); }
  };

  explicit Trace(int season_bins)
      : seasons_{Season(season_bins), Season(season_bins), Season(season_bins)} {}

  static size_t FullBytes(int season_bins) { return sizeof(Season::Bin) * kCycles * season_bins; }

  // Returns whether the field has just settled at a level that dwarfs its old range.
  bool Observe(double value, const Scale& scale, const Tick& tick);

  // The latest value and those one and two intervals before it, interpolated across gaps.
  const std::array<double, 3>& lags() const { return lags_; }
  // Over about 4, 16, 64 and 256 points.
  const std::array<RunningMean, 4>& means() const { return means_; }
  const Season& season(int cycle) const { return seasons_[cycle]; }
  const Departure& departure(int cycle) const { return departures_[cycle]; }

  // What each season holds for `clock`. A season that does not know both then and now stands in
  // with the day's answer, and the day with its present.
  std::array<Season::Bin, kCycles> Usual(Micros clock, const Scale& scale) const;

  void Persist(Archive& archive) {
    archive(lags_, means_, seasons_, departures_, far_points_, far_distance_);
  }

 private:
  void FitSeasons(Micros interval);
  bool FollowLevel(double value, const Scale& scale);

  std::array<double, 3> lags_ = {};
  std::array<RunningMean, 4> means_ = {RunningMean(4), RunningMean(16), RunningMean(64),
                                       RunningMean(256)};
  std::array<Season, kCycles> seasons_;
  std::array<Departure, kCycles> departures_;
  double far_points_ = 0;  // In a row, far from the day's usual value.
  double far_distance_ = 0;
};

}  // namespace engram
