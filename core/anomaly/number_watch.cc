#include "core/anomaly/number_watch.h"

#include <algorithm>
#include <cmath>

#include "core/base/knob.h"
#include "core/base/math.h"
#include "core/encoding/scale.h"

namespace engram {
namespace {

constexpr double kLeastShareOfSpread = 0.002;  // Smaller deviations are no peak at all,
constexpr double kLeastShareOfLevel = 0.001;   // nor are these, in a series that stands still.
constexpr double kShapeGain = 1.2;  // A mismatch is bounded, so its peaks stand out less.

// An absurd distance still stands out, but must not become the yardstick for all later ones.
double Sane(double distance, double spread) {
  return std::abs(distance) > kAbsurdSpreads * spread ? std::copysign(4 * spread, distance)
                                                      : distance;
}

// A stream with more points has more chances of a false alert, so more is asked of it: about the
// eighth root of its rate, and 1 at a point every five minutes.
double Strictness(Micros interval) {
  if (interval == 0) return 1;
  const double rate = static_cast<double>(5 * kMinute) / static_cast<double>(interval);
  return Bound(std::sqrt(std::sqrt(std::sqrt(rate))), K(smin, 0.7), K(smax, 1.5));
}

Direction DirectionOf(double error, double departure) {
  if (error > 0 && departure > 0) return Direction::kUp;
  return error < 0 && departure < 0 ? Direction::kDown : Direction::kBoth;
}

}  // namespace

Finding NumberWatch::Observe(const NumberEvidence& evidence, const Tick& tick) {
  const double still = stillness_.mean() * stillness_.mean();
  const double least = std::max(kLeastShareOfSpread * evidence.spread,
                                kLeastShareOfLevel * std::abs(evidence.low) * still * still);
  const Deviations deviations = Deviate(evidence, tick, least);
  const Gauge::Rules sizes{
      .least_peak = least, .strictness = Strictness(tick.interval), .learn = tick.learn};
  const auto with = [&](double least_peak, double least_deviations) {
    return Gauge::Rules{least_peak, least_deviations, sizes.strictness, tick.learn};
  };

  Finding finding{.oddness = Oddness(evidence, deviations, sizes), .value = evidence.value};
  // Of several clear signs, the first and plainest gives the reason.
  const auto consider = [&](double strength, AlertReason reason, double expected) {
    if (strength <= finding.strength) return;
    if (finding.strength < 2) {
      finding.reason = reason;
      finding.expected = expected;
    }
    finding.strength = strength;
  };
  const auto consider_error = [&](double reading, double expected) {
    consider(std::abs(reading), evidence.value > expected ? AlertReason::kAboveForecast : AlertReason::kBelowForecast, expected);
  };
  const double noise = K(noise, 3.4);
  const double long_error = long_error_.mean() + least / 20;
  consider_error(error_.Measure(deviations.error, with(least, noise)), evidence.forecast);
  consider_error(scaled_error_.Measure(deviations.scaled / std::sqrt(long_error), with(least / long_error, noise)), evidence.forecast);
  consider_error(bias_.Measure(deviations.error, with(least, K(n2, 3.4))), deviations.baseline);
  const double errors = finding.strength;
  const double drift = drift_.Measure(deviations.departure, with(least, K(n3, 3.4)));
  const double level = level_.Measure(deviations.level, with(std::max(least, K(n5, .8) * long_error), 0));
  if (!evidence.first_day) {
    consider_error(drift, deviations.baseline);
    consider(std::abs(level), AlertReason::kOutOfRange, deviations.baseline);
  }
  if (tick.settled) {
    const Novelty& novelty = evidence.novelty;
    consider(std::min(K(conf, 2.5) * errors, std::max({K(pg, 1) * pattern_.Measure(novelty.lasting * evidence.spread, with(least, K(n6, 0))),
                       K(sg, kShapeGain) * shape_.Measure(novelty.shape, with(K(xf, 0.02), K(n7, 3.4))),
                       K(bg, 1) * bursting_.Measure(novelty.bursting, with(K(ra0, 0.3), K(n8, 0)))})),
             AlertReason::kUnfamiliarPattern, evidence.forecast);
  }
  consider(Stuck(evidence.value, tick.learn), AlertReason::kStuck, deviations.baseline);
  finding.direction = DirectionOf(evidence.value - finding.expected, deviations.departure);
  return finding;
}

NumberWatch::Deviations NumberWatch::Deviate(const NumberEvidence& evidence, const Tick& tick,
                                             double least) {
  const double spread = least / kLeastShareOfSpread;
  const double typical = evidence.typical_error + least / 20;
  if (centre_.empty() || std::abs(centre_.mean() - evidence.low) > kAbsurdSpreads * spread) {
    centre_.Clear();
    centre_.Add(evidence.low);
    previous_ = evidence.low;
  }
  Deviations deviations;
  deviations.level = centre_.mean() + Sane(evidence.value - centre_.mean(), spread);
  deviations.baseline = evidence.seasonal ? *evidence.seasonal + offset_.mean() : centre_.mean();
  deviations.departure = Sane(evidence.value - deviations.baseline, spread);
  centre_.AddWithin(deviations.level, 2 * typical + spread / 10);
  if (evidence.seasonal) offset_.AddWithin(offset_.mean() + deviations.departure, 4 * typical);

  // Around a gap the forecast is not to be trusted, so any plausible value will do.
  double expected = evidence.forecast;
  if (!tick.settled) {
    const auto [low, high] = std::minmax({evidence.forecast, previous_, deviations.baseline});
    expected = Bound(evidence.value, low, high);
  }
  // However wrong the forecast, what also happened a day or a week ago is no surprise.
  for (const double repeat : evidence.repeats) {
    if (std::abs(evidence.value - repeat) < K(alibi, 0.1) * std::abs(evidence.value - expected)) expected = repeat;
  }
  deviations.error = Sane(evidence.value - expected, spread) / std::sqrt(tick.steps);
  deviations.scaled = deviations.error / std::sqrt(evidence.foreseen_error + typical / 10);
  if (tick.learn) long_error_.Add(std::min(std::abs(deviations.error), 10 * typical));
  return deviations;
}

// A run of repeats must be both longer than past runs and unlikely by chance. Once it is far past
// that, it is the new normal.
double NumberWatch::Stuck(double value, bool learn) {
  const Gauge::Rules rules{.least_peak = 2.5};
  const bool repeat = value == previous_;
  stillness_.Add(repeat ? 1 : 0);
  if (learn) runs_.Learn(repeat ? 0 : run_, rules);
  run_ = repeat ? run_ + 1 : 0;
  previous_ = value;
  if (run_ < 2) return 0;
  const double by_length = runs_.Read(run_, rules);
  const double by_chance = -run_ * Log(std::max(stillness_.mean(), 0.02)) / 9;
  return by_length < 8 ? std::min(by_length, by_chance) : 0;
}

// Unlike a gauge, this keeps its scale through a spell of incidents, so it ranks points well.
double NumberWatch::Oddness(const NumberEvidence& evidence, const Deviations& deviations,
                            const Gauge::Rules& rules) {
  const Novelty& novelty = evidence.novelty;
  const double spread = evidence.spread;
  return (odd_departure_.Measure(deviations.departure, rules) +
          odd_error_.Measure(deviations.scaled * std::sqrt(spread), rules) +
          (odd_moment_.Measure(novelty.brief * spread, rules) +
           odd_pattern_.Measure(novelty.lasting * spread, rules)) /
              K(od, 2)) /
         3;
}

double NumberWatch::Excess::Measure(double x, const Gauge::Rules& rules) {
  size.Add(std::abs(x));
  const double yardstick = std::max(usual.mean(), rules.least_peak);
  if (rules.learn)
    usual.Add(usual.count() < 100 ? size.mean() : std::min(size.mean(), 4 * yardstick));
  return size.mean() / yardstick;
}

void NumberWatch::Persist(Archive& archive) {
  archive(error_, scaled_error_, bias_, level_, drift_, bursting_, pattern_, shape_, runs_);
  archive(odd_departure_, odd_error_, odd_moment_, odd_pattern_);
  archive(long_error_, stillness_, centre_, offset_, previous_, run_);
}

}  // namespace engram
