#include "client/commands/feed.h"

#include <array>
#include <cmath>

#include "core/base/random.h"

namespace engram::commands {
namespace {

// Shares of the peak, every two hours from midnight.
using DayShape = std::array<double, 12>;

struct Place {
  double peak;
  double noise;
  DayShape workday;
  DayShape weekend;
};

constexpr std::array<Place, 2> kPlaces = {{
    {26'000,
     0.05,
     {0.42, 0.16, 0.09, 0.30, 0.72, 0.64, 0.68, 0.71, 0.60, 0.88, 0.92, 0.82},
     {0.90, 0.70, 0.32, 0.15, 0.28, 0.56, 0.72, 0.74, 0.70, 0.84, 0.78, 0.86}},
    {6'500,
     0.07,
     {0.10, 0.05, 0.13, 0.80, 0.90, 0.66, 0.73, 0.80, 0.98, 0.70, 0.46, 0.32},
     {0.20, 0.09, 0.06, 0.17, 0.38, 0.60, 0.72, 0.70, 0.70, 0.62, 0.48, 0.36}},
}};

// Each period of this many days has one incident.
constexpr int64_t kIncidentDays = 20;

enum Purpose : uint64_t { kScale, kDayLevel, kNoise, kIncidentDay, kIncidentHour, kIncidentKind };

int64_t FloorDivide(int64_t a, int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

// The share of the peak at a step of two hours, counted from 1970-01-01, a Thursday.
double ShareAt(const Place& place, int64_t step) {
  const int64_t day = FloorDivide(step, 12);
  const int64_t weekday = day + 3 - 7 * FloorDivide(day + 3, 7);
  return (weekday >= 5 ? place.weekend : place.workday)[step - 12 * day];
}

double Blend(double from, double to, double part) {
  return from + (to - from) * part * part * (3 - 2 * part);
}

}  // namespace

Feed::Feed(const SimulateOptions& options, int sensor)
    : scenario_(options.scenario),
      day_length_(options.day_length),
      seed_(Random(Random(options.seed).Next() + sensor).Next()) {}

double Feed::Draw(uint64_t purpose, int64_t index) const {
  return Random(Random(seed_ + purpose).Next() + index).Uniform();
}

double Feed::Usual(Micros time) const {
  const Place& place = kPlaces[static_cast<size_t>(scenario_)];
  const int64_t day = FloorDivide(time, day_length_);
  const double part =
      static_cast<double>(time - day * day_length_) / static_cast<double>(day_length_);
  const int64_t step = 12 * day + static_cast<int64_t>(12 * part);
  const double share =
      Blend(ShareAt(place, step), ShareAt(place, step + 1), 12 * part - std::floor(12 * part));
  const double level = 0.94 + 0.12 * Blend(Draw(kDayLevel, day), Draw(kDayLevel, day + 1), part);
  const double noise = Draw(kNoise, 2 * time) - Draw(kNoise, 2 * time + 1);
  return place.peak * (0.7 + 0.6 * Draw(kScale, 0)) * share * level * (1 + place.noise * noise);
}

Reading Feed::At(Micros time) const {
  const int64_t period = FloorDivide(time, kIncidentDays * day_length_);
  const auto day = static_cast<int64_t>(Draw(kIncidentDay, period) * kIncidentDays);
  const auto hour = static_cast<int64_t>(8 + 10 * Draw(kIncidentHour, period));
  const Micros start = (period * kIncidentDays + day) * day_length_ + hour * day_length_ / 24;
  if (time < start || time >= start + day_length_ / 6) return {std::round(Usual(time)), ""};

  const double kind = Draw(kIncidentKind, period);
  if (kind < 0.4) return {std::round(1.7 * Usual(time)), "surge"};
  if (kind < 0.8) return {std::round(0.25 * Usual(time)), "drop"};
  return {std::round(Usual(start)), "stuck"};
}

}  // namespace engram::commands
