// Forecasts one number field at each horizon, with intervals, and scores those forecasts.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "core/base/archive.h"
#include "core/encoding/point_encoder.h"
#include "core/forecast/forecast.h"
#include "core/forecast/pending.h"
#include "core/forecast/readout.h"
#include "core/forecast/safeguard.h"
#include "core/forecast/scoreboard.h"
#include "core/forecast/trace.h"

namespace engram {

class NumberForecaster {
 public:
  struct Shape {
    // Rising.
    std::span<const int> horizons;
    std::span<const double> coverages;
    bool episodes = false;
    CellLayout layout;
    int other_fields = 0;
  };

  // What the rest of the model recalls. Any of it may be absent, as the Shape said.
  struct Recalled {
    const EpisodeMemory* episodes = nullptr;
    CellSample cells;
    std::span<const float> other_fields;
    std::span<const double> imposed;  // Another decoder's forecast for each horizon.
  };

  NumberForecaster(const ReadoutConfig& config, const Shape& shape);

  static size_t FullBytes(const ReadoutConfig& config, const Shape& shape);

  // Learns from a value, and scores the forecasts that were for it.
  void Observe(const Reading& reading, const Scale& scale, const Tick& tick);

  // Follows Observe(). Fills in the values and intervals of one forecast for each horizon.
  void Predict(const Scale& scale, const Recalled& recalled, const Tick& tick,
               std::span<Forecast> forecasts);

  // The latest forecast for horizon 1, unrounded.
  std::optional<Estimate> next_step() const {
    return next_step_.error > 0 ? std::optional(next_step_) : std::nullopt;
  }
  const Trace& trace() const { return trace_; }
  double typical_error() const { return readouts_.front().errors().typical(); }
  const Accuracy& accuracy(size_t index) const { return published_[index].scoreboard.accuracy(); }

  void Persist(Archive& archive) {
    archive(trace_, readouts_, published_, latest_, next_step_.value, next_step_.error);
  }

 private:
  struct Bet {
    double value = 0;
    double lower = 0;
    double upper = 0;
    Safeguard::Candidates candidates = {};

    void Persist(Archive& archive) { archive(value, lower, upper, candidates); }
  };

  struct Published {
    Pending<Bet> bets;
    Scoreboard scoreboard;
    Safeguard safeguard = {};

    void Persist(Archive& archive) { archive(bets, scoreboard, safeguard); }
  };

  Readout NewReadout(int horizon) const { return {config_, horizon, coverages_, clues_, layout_}; }
  static void Settle(const Bet& bet, double actual, Scoreboard& scoreboard);
  Safeguard::Candidates WithNaive(double forecast, Micros clock, const Scale& scale) const;

  ReadoutConfig config_;
  std::vector<double> coverages_;
  int clues_;
  CellLayout layout_;
  Trace trace_;
  std::vector<Readout> readouts_;
  std::vector<Published> published_;  // For the last readouts.
  double latest_ = 0;                 // Untamed.
  Estimate next_step_;
};

}  // namespace engram
