// Forecasts a number at one horizon. It forecasts the change from the latest value, so it follows
// trends and values that it has never seen.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "core/base/archive.h"
#include "core/base/tick.h"
#include "core/forecast/cell_readout.h"
#include "core/forecast/clues.h"
#include "core/forecast/error_model.h"
#include "core/forecast/pending.h"
#include "core/forecast/regression.h"

namespace engram {

struct ReadoutConfig {
  int season_bins = 2048;  // The most for one cycle. Fewer save memory, and blur short events.
  int span = 2500;         // Points that the weights reflect. Fewer adapt sooner, and are noisier.
  double cell_rate = 0.1;  // How fast the temporal memory's cells learn what follows them.

  template <class F>
  void ForEachParameter(F f) {
    f("season_bins", season_bins, 8, 16384);
    f("span", span, 100, 1'000'000);
    f("cell_rate", cell_rate, 0, 1);
  }
};

// A forecast's median, and the foreseen size of its error.
struct Estimate {
  double value = 0;
  double error = 0;
};

// Two stages. The first weighs the many clues. The second weighs the first against the temporal
// memory's correction; where there is nothing to foresee, it learns to trust neither, and the
// forecast is the latest value.
class Readout {
 public:
  // What one horizon's forecast is made from.
  struct Inputs {
    const Trace& trace;
    const Scale& scale;
    const Clues& clues;
    const CellSample& cells;
    const ErrorModel& next_step;
    std::optional<double> imposed;  // Another decoder's forecast, which only needs its interval.
  };

  Readout(const ReadoutConfig& config, int horizon, std::span<const double> coverages, int clues,
          CellLayout layout);

  static size_t Bytes(int horizon, int clues, CellLayout layout);

  // Learns from the forecast that was made for this tick, if there is one.
  void Observe(double value, const Tick& tick);

  Estimate Forecast(const Inputs& inputs, const Tick& tick);

  int horizon() const { return pending_.horizon(); }
  const ErrorModel& errors() const { return errors_; }

  void Persist(Archive& archive) { archive(by_clues_, by_cells_, blend_, errors_, pending_); }

 private:
  struct Made {
    double latest = 0;
    double spread = 1;
    double value = 0;
    std::array<float, Clues::kMost> clues = {};
    std::array<float, 2> stages = {};
    CellSample cells;
    ErrorModel::Guess guess;

    void Persist(Archive& archive);
  };

  void Learn(const Made& made, double value);

  double cell_rate_;
  Regression by_clues_;
  CellReadout by_cells_;
  Regression blend_;
  ErrorModel errors_;
  Pending<Made> pending_;
};

}  // namespace engram
