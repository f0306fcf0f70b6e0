#include "core/forecast/readout.h"

#include <algorithm>
#include <cmath>

#include "core/base/math.h"

namespace engram {

Readout::Readout(const ReadoutConfig& config, int horizon, std::span<const double> coverages,
                 int clues, CellLayout layout)
    : cell_rate_(config.cell_rate),
      by_clues_(clues, config.span),
      by_cells_(layout),
      blend_(2, config.span / 2.5),
      errors_(config.span, coverages),
      pending_(horizon) {}

size_t Readout::Bytes(int horizon, int clues, CellLayout layout) {
  return sizeof(Readout) + Regression::Bytes(clues) + Regression::Bytes(ErrorModel::kInputs) +
         Regression::Bytes(2) + CellReadout::Bytes(layout) + Pending<Made>::Bytes(horizon);
}

void Readout::Observe(double value, const Tick& tick) {
  const Made* made = pending_.Due(tick.slot);
  if (made == nullptr) return;
  errors_.Observe(made->guess, value - made->value, made->spread, tick.learn);
  if (tick.learn) Learn(*made, value);
}

// Weighing each sample by the inverse of its error turns least squares into least absolute error,
// whose answer is a median, and which one wild sample cannot sway.
void Readout::Learn(const Made& made, double value) {
  const double change = InSpreads(value - made.latest, made.spread);
  const double typical = Bound(errors_.typical() / made.spread, 1e-6, 32);
  const double miss = change - by_clues_.Predict(made.clues);
  double squares = 0;
  for (const float clue : made.clues) squares += static_cast<double>(clue) * clue;
  if (std::max(std::sqrt(squares), std::abs(change)) >= kAbsurdSpreads) return;
  // A sample with huge clues counts no more than one with merely large ones.
  const double leverage = std::sqrt(squares) / 70;
  const double excess = std::max(std::sqrt(squares) / 8, 1.0);
  by_clues_.Learn(made.clues, change,
                  1 / (std::max(std::abs(miss), typical * excess) + leverage) / excess);

  by_cells_.Nudge(made.cells, cell_rate_ * Bound(miss - by_cells_.Predict(made.cells), -2 * typical,
                                                 2 * typical));

  const double error = std::abs(InSpreads(value - made.value, made.spread));
  blend_.Learn(made.stages, change, 1 / std::max(error, typical * excess / 2) / excess);
}

Estimate Readout::Forecast(const Inputs& inputs, const Tick& tick) {
  const auto& lags = inputs.trace.lags();
  Made& made = pending_.Put(tick.slot);
  made.latest = lags[0];
  made.spread = inputs.scale.spread();
  made.clues = inputs.clues.changes;
  made.cells = inputs.cells;
  made.stages = {Bearable(by_clues_.Predict(made.clues)), Bearable(by_cells_.Predict(made.cells))};
  const double change = made.spread * Bearable(blend_.Predict(made.stages));
  made.value = inputs.imposed.value_or(made.latest + change);
  made.guess = errors_.Foresee(inputs.clues,
                               {.spread = made.spread,
                                .latest_change = lags[0] - lags[1],
                                .forecast_change = change,
                                .height = made.value - inputs.trace.means().back().mean()},
                               inputs.next_step);
  return {made.value, made.guess.size};
}

void Readout::Made::Persist(Archive& archive) {
  archive(latest, spread, value, clues, stages, cells, guess);
  archive.Require(spread >= kSmallestSpread);
}

}  // namespace engram
