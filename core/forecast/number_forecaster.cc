#include "core/forecast/number_forecaster.h"

#include <algorithm>
#include <cmath>

namespace engram {
namespace {

constexpr double kLargestScored = 1e50;  // One larger value would swamp the accuracy sums for ever.

// A median or a bound of whole numbers is whole, and one of amounts is not negative.
double LikeTheField(double x, const Scale& scale) {
  x = Bound(x, scale.nonnegative() ? 0 : -kLargestValue, kLargestValue);
  return scale.whole() ? std::nearbyint(x) + 0.0 : x;  // The sum turns -0 into 0.
}

}  // namespace

NumberForecaster::NumberForecaster(const ReadoutConfig& config, const Shape& shape)
    : config_(config),
      coverages_(shape.coverages.begin(), shape.coverages.end()),
      clues_(Clues::Count(shape.episodes, shape.other_fields)),
      layout_(shape.layout),
      trace_(config.season_bins) {
  const std::vector<int> horizons = WithNextStep(shape.horizons);
  readouts_.reserve(horizons.size());
  for (const int horizon : horizons) readouts_.push_back(NewReadout(horizon));
  published_.reserve(shape.horizons.size());
  for (const int horizon : shape.horizons) {
    published_.push_back({Pending<Bet>(horizon), Scoreboard(horizon)});
  }
}

size_t NumberForecaster::FullBytes(const ReadoutConfig& config, const Shape& shape) {
  size_t bytes = Trace::FullBytes(config.season_bins);
  for (const int horizon : WithNextStep(shape.horizons)) {
    bytes +=
        Readout::Bytes(horizon, Clues::Count(shape.episodes, shape.other_fields), shape.layout) +
        sizeof(Published) + Pending<Bet>::Bytes(horizon);
  }
  return bytes;
}

void NumberForecaster::Observe(const Reading& reading, const Scale& scale, const Tick& tick) {
  for (Readout& readout : readouts_) readout.Observe(reading.value, tick);
  for (Published& published : published_) {
    const Bet* bet = published.bets.Due(tick.slot);
    if (bet == nullptr) continue;
    Settle(*bet, reading.raw, published.scoreboard);
    if (tick.learn) published.safeguard.Learn(bet->candidates, reading.value, scale.spread());
  }
  // Weights and error sizes from another scale or sampling interval would only mislead.
  if (trace_.Observe(reading.value, scale, tick) || (tick.retimed && tick.learn)) {
    for (Readout& readout : readouts_) readout = NewReadout(readout.horizon());
  }
  if (std::abs(reading.raw) <= kLargestScored) latest_ = reading.raw;
}

void NumberForecaster::Settle(const Bet& bet, double actual, Scoreboard& scoreboard) {
  if (std::max(std::abs(actual), std::abs(bet.value)) > kLargestScored) return;
  ErrorSums outcome{.count = 1,
                    .magnitude = std::abs(actual),
                    .error = std::abs(actual - bet.value),
                    .covered = bet.lower <= actual && actual <= bet.upper ? 1.0 : 0.0};
  for (int rule = 0; rule < kNaiveRules; ++rule) {
    const double naive = bet.candidates[1 + rule];
    outcome.naive_errors[rule] =
        std::abs(actual - (std::abs(naive) > kLargestScored ? bet.value : naive));
  }
  scoreboard.Add(outcome);
}

void NumberForecaster::Predict(const Scale& scale, const Recalled& recalled, const Tick& tick,
                               std::span<Forecast> forecasts) {
  const size_t unpublished = readouts_.size() - published_.size();
  for (size_t i = 0; i < readouts_.size(); ++i) {
    Readout& readout = readouts_[i];
    const Clues clues = GatherClues(trace_, scale, recalled.episodes, recalled.other_fields, tick,
                                    readout.horizon());
    Readout::Inputs inputs{trace_, scale, clues, recalled.cells, readouts_.front().errors(), {}};
    if (i >= unpublished && !recalled.imposed.empty())
      inputs.imposed = recalled.imposed[i - unpublished];
    const Estimate estimate = readout.Forecast(inputs, tick);
    if (i == 0) next_step_ = estimate;
    if (i < unpublished) continue;

    Published& published = published_[i - unpublished];
    const Safeguard::Candidates candidates = WithNaive(estimate.value, clues.clock, scale);
    const double value =
        inputs.imposed ? estimate.value : published.safeguard.Choose(candidates, scale.spread());
    Forecast& forecast = forecasts[i - unpublished];
    forecast.value = LikeTheField(value, scale);
    for (size_t k = 0; k < forecast.intervals.size(); ++k) {
      const ErrorModel::Range& range = readout.errors().ranges()[k];
      forecast.intervals[k].lower = LikeTheField(value + range.below * estimate.error, scale);
      forecast.intervals[k].upper = LikeTheField(value + range.above * estimate.error, scale);
    }
    published.bets.Put(tick.slot) = {forecast.value, forecast.intervals.back().lower,
                                     forecast.intervals.back().upper, candidates};
  }
}

// A rule with no past to repeat falls back on the one before it.
Safeguard::Candidates NumberForecaster::WithNaive(double forecast, Micros clock,
                                                  const Scale& scale) const {
  const auto a_cycle_ago = [&](int cycle, Micros period, double otherwise) {
    const Season& season = trace_.season(cycle);
    const Season::Bin* bin = season.period() == period ? season.At(clock) : nullptr;
    return bin != nullptr ? scale.Tame(bin->last) : otherwise;
  };
  const double yesterday = a_cycle_ago(Trace::kDaily, kDay, latest_);
  return {forecast, latest_, yesterday, a_cycle_ago(Trace::kWeekly, kWeek, yesterday),
          scale.median()};
}

}  // namespace engram
