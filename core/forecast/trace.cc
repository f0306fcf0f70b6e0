#include "core/forecast/trace.h"

#include <algorithm>

#include "core/base/math.h"

namespace engram {
namespace {

constexpr Micros kYear = 365 * kDay + kDay / 4;
constexpr double kLevelShiftPoints = 32;
constexpr double kMeanReach = 2;  // In spreads: how far one value may pull a running mean.

}  // namespace

bool Trace::Observe(double value, const Scale& scale, const Tick& tick) {
  if (tick.starts_sequence || means_[0].empty()) {
    lags_.fill(value);
    for (RunningMean& mean : means_) mean.Clear();
  }
  const double last = scale.Tame(lags_[0]);
  const double slope = (value - last) / tick.steps;
  lags_ = {value, value - slope, tick.steps == 1 ? scale.Tame(lags_[1]) : value - 2 * slope};
  const double reach = kMeanReach * scale.spread();
  for (RunningMean& mean : means_) {
    mean.Set(scale.Tame(mean.mean()));
    mean.AddWithin(value, reach);
  }

  if (tick.learn && tick.time && tick.interval > 0) FitSeasons(tick.interval);
  const Micros clock = tick.clock;
  for (int cycle = 0; cycle < kCycles; ++cycle) {
    Departure& departure = departures_[cycle];
    if (const Season::Bin* bin = seasons_[cycle].At(clock)) {
      departure.usual = bin->Tamed(scale);
    } else {
      departure.usual =
          cycle == kDaily ? Season::Bin{value, value, value} : departures_[kDaily].usual;
    }
    const double now = value - departure.usual.steady;
    departure.previous = tick.steps == 1 && !tick.starts_sequence ? departure.now : now;
    departure.now = now;
    for (RunningMean* mean : {&departure.brief, &departure.lasting}) {
      mean->Set(Bound(mean->mean(), -4 * reach, 4 * reach));
      mean->Add(now);
    }
    if (tick.learn && far_points_ < kLevelShiftPoints / 4)
      seasons_[cycle].Learn(clock, value, scale);
  }
  return tick.learn && FollowLevel(value, scale);
}

// A season that crept to a far level bin by bin would lose its shape, so it is moved there whole.
bool Trace::FollowLevel(double value, const Scale& scale) {
  const double distance = departures_[kDaily].now;
  // The spread soon grows to span both levels, so "far" is fixed when the run begins.
  if (far_points_ == 0) far_distance_ = std::copysign(2 * scale.spread(), distance);
  far_points_ = distance / far_distance_ > 1 ? far_points_ + 1 : 0;
  if (far_points_ < kLevelShiftPoints) return false;
  far_points_ = 0;
  for (Season& season : seasons_) season.Shift(distance);
  for (RunningMean& mean : means_) mean.Set(value);
  for (Departure& departure : departures_) {
    departure = {.usual = {value, value, value}};
  }
  return distance / far_distance_ > 8;
}

void Trace::FitSeasons(Micros interval) {
  const auto if_sampled = [&](Micros period, int times) {
    return interval * times <= period ? period : 0;
  };
  seasons_[kDaily].Fit(
      std::max(if_sampled(kDay, 2), interval * 2 > kDay ? if_sampled(kYear, 2) : 0), interval);
  seasons_[kWeekly].Fit(if_sampled(kWeek, 2), interval);
  seasons_[kHourly].Fit(if_sampled(kHour, 6), interval);
}

std::array<Season::Bin, Trace::kCycles> Trace::Usual(Micros clock, const Scale& scale) const {
  std::array<Season::Bin, kCycles> usual;
  for (int cycle = 0; cycle < kCycles; ++cycle) {
    const Season::Bin* bin = seasons_[cycle].At(clock);
    if (bin != nullptr && departures_[cycle].usual.cycles > 0) {
      usual[cycle] = bin->Tamed(scale);
    } else {
      usual[cycle] = cycle == kDaily ? departures_[kDaily].usual : usual[kDaily];
    }
  }
  return usual;
}

}  // namespace engram
