#include "core/anomaly/number_watch.h"

#include <algorithm>
#include <cmath>

#include "core/base/math.h"
#include "core/encoding/scale.h"

namespace engram {
namespace {

constexpr double kLeastShareOfSpread = 0.001;  // Smaller deviations are no peak at all,
constexpr double kLeastShareOfLevel = 0.001;   // nor are these, in a series that stands still.
// Plain noise must not alert, however long it goes on. These least peaks are near 2.7 of its
// standard deviations: in the signal's own mean deviations, and, for a lasting signal, in mean
// errors.
constexpr double kNoiseDeviations = 3.4;
constexpr double kBiasNoiseErrors = 0.45;
constexpr double kDriftNoiseErrors = 0.75;
constexpr double kRecordDeviations = 5;  // Higher, because a record needs so small a margin.
constexpr double kShapeGain = 1.2;       // A mismatch is bounded, so its peaks stand out less.
constexpr double kRecordGain = 1.6;      // A record needs to beat the last by about a fifth.
constexpr double kClearSign = 2.2;       // A strength past the default threshold.
constexpr double kConfirmation = 2;      // How far a pattern's strength may exceed the errors'.
constexpr double kFirstDayHeed = 0.6;
constexpr double kLongestFirstDay = 500;  // Points.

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
  return Bound(std::sqrt(std::sqrt(std::sqrt(rate))), 0.7, 1.5);
}

// Of several clear signs, the first and plainest gives the reason.
void Consider(double strength, AlertReason reason, double expected, Finding& finding) {
  if (strength <= finding.strength) return;
  if (finding.strength < kClearSign) {
    finding.reason = reason;
    finding.expected = expected;
  }
  finding.strength = strength;
}

Direction DirectionOf(double error, double departure) {
  if (error > 0 && departure > 0) return Direction::kUp;
  return error < 0 && departure < 0 ? Direction::kDown : Direction::kBoth;
}

}  // namespace

Finding NumberWatch::Observe(const NumberEvidence& evidence, const Tick& tick) {
  const Gauge::Rules rules{.least_peak = LeastPeak(evidence),
                           .strictness = Strictness(tick.interval),
                           .learn = tick.learn};
  const Deviations deviations = Deviate(evidence, tick, rules.least_peak);
  ++age_;
  const bool first_day = tick.interval > 0 && age_ < kLongestFirstDay &&
                         age_ * static_cast<double>(tick.interval) < 1.1 * kDay;
  Finding finding{.oddness = Oddness(evidence, deviations, rules), .value = evidence.value};
  ReadSigns(evidence, deviations, rules, first_day, finding);
  if (const std::optional<double> stuck = Stuck(evidence.value, tick.learn)) {
    Consider(*stuck, AlertReason::kStuck, deviations.baseline, finding);
  } else {
    finding.strength = 0;
  }
  if (finding.strength > 2 * kClearSign) age_ = 0;
  finding.direction = DirectionOf(evidence.value - finding.expected, deviations.departure);
  return finding;
}

double NumberWatch::LeastPeak(const NumberEvidence& evidence) {
  const double still = stillness_.mean() * stillness_.mean();
  const double least = std::max(kLeastShareOfSpread * evidence.spread,
                                kLeastShareOfLevel * std::abs(evidence.low) * still * still);
  if (least * kAbsurdSpreads < greatest_least_) {
    // What was learned on a vastly larger scale would hide everything on this one.
    if (still < 0.5) *this = {};
    greatest_least_ = 0;
  }
  greatest_least_ = std::max(greatest_least_, least);
  return least;
}

void NumberWatch::ReadSigns(const NumberEvidence& evidence, const Deviations& deviations,
                            const Gauge::Rules& rules, bool first_day, Finding& finding) {
  const auto above = [&](double least_peak, double least_deviations = 0) {
    return Gauge::Rules{least_peak, least_deviations, rules.strictness, rules.learn};
  };
  const auto miss = [&](double reading, double expected) {
    const bool high = evidence.value > expected;
    Consider(std::abs(reading), high ? AlertReason::kAboveForecast : AlertReason::kBelowForecast,
             expected, finding);
  };
  const double least = rules.least_peak;
  const double long_error = long_error_.mean() + least / 20;
  const double least_bias = std::max(least, kBiasNoiseErrors * long_error);
  const double least_drift = std::max(least, kDriftNoiseErrors * long_error);

  miss(error_.Measure(deviations.error, above(least, kNoiseDeviations)), evidence.forecast);
  miss(scaled_error_.Measure(deviations.scaled / std::sqrt(long_error),
                             above(least / long_error, kNoiseDeviations)),
       evidence.forecast);
  // In the day after the start or a big incident, a lasting change is less of a surprise.
  const double heed = first_day ? kFirstDayHeed : 1;
  miss(heed * bias_.Measure(deviations.error, above(least_bias)), deviations.baseline);

  // A strange pattern counts only as far as the forecasts suffer from it.
  const double pattern =
      std::max(kShapeGain * shape_.Measure(evidence.novelty.shape, above(0.02, 4)),
               bursting_.Measure(evidence.novelty.bursting, above(0.3)));
  const double confirmed = std::min(pattern, kConfirmation * finding.strength);

  const double drift = drift_.Measure(deviations.departure, above(least_drift));
  const double level = level_.Measure(deviations.level, above(least_drift));
  const double record = range_.Record(deviations.level, above(least, kRecordDeviations));
  if (rules.learn) range_.Learn(deviations.level, rules);
  // The first day is a poor guide to the second, until the offset from it has been learned.
  const bool new_baseline = evidence.seasonal && offset_.count() < kOffsetSpan;
  miss((new_baseline ? 0 : heed) * drift, deviations.baseline);
  const double beyond = record > 1.1 ? std::min(kRecordGain * record, kClearSign) : 0;
  Consider(std::max(heed * std::abs(level), beyond), AlertReason::kOutOfRange, deviations.baseline,
           finding);
  Consider(confirmed, AlertReason::kUnfamiliarPattern, evidence.forecast, finding);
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
  deviations.error = Sane(evidence.value - expected, spread) / std::sqrt(tick.steps);
  deviations.scaled = deviations.error / std::sqrt(evidence.foreseen_error + typical / 10);
  if (tick.learn) long_error_.Add(std::min(std::abs(deviations.error), 10 * typical));
  return deviations;
}

// A run of repeats must be both longer than past runs and unlikely by chance. Once it is far past
// that, there is no answer: the field has settled, and nothing about it is news until it moves.
std::optional<double> NumberWatch::Stuck(double value, bool learn) {
  const Gauge::Rules rules{.least_peak = 2.5};
  const bool repeat = value == previous_;
  stillness_.Add(repeat ? 1 : 0);
  if (learn) runs_.Learn(repeat ? 0 : run_, rules);
  run_ = repeat ? run_ + 1 : 0;
  previous_ = value;
  if (run_ < 2) return 0;
  const double by_length = runs_.Read(run_, rules);
  const double by_chance = -run_ * Log(std::max(stillness_.mean(), 0.02)) / 9;
  if (by_length >= 8) return std::nullopt;
  return std::min(by_length, by_chance);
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
              2) /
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
  archive(error_, scaled_error_, bias_, level_, drift_, bursting_, range_, shape_, runs_);
  archive(odd_departure_, odd_error_, odd_moment_, odd_pattern_);
  archive(long_error_, stillness_, centre_, offset_, previous_, age_, greatest_least_, run_);
}

}  // namespace engram
