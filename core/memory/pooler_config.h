// The sizes and rates of a spatial pooler. The defaults are the served model's.
#pragma once

#include "absl/status/status.h"

namespace engram {

inline constexpr int kMaxColumns = 8192;

struct PoolerConfig {
  int columns = 512;
  int active_columns = 12;       // The k of equation 3. More resist noise better, and cost time.
  double receptive_field = 1;    // Gamma in equation 1, as a share of the input. 1 is global.
  double potential_share = 0.8;  // Of the receptive field, which a column has synapses to.
  double connected = 0.2;        // The permanence at which a synapse connects.
  // Of synapses at the start. At 1 - `connected`, permanences are uniform as in equation 1.
  double connected_share = 0.5;
  int inhibition_radius = 0;  // Xi in equation 3, in columns. 0 is global.
  bool learning = false;      // A pooler that does not learn is shared between models.
  double increment = 0.003;
  double decrement = 0.0005;
  double boost_strength = 0;  // How far idle columns are favoured. It unsettles what was learned.
  int boost_period = 1000;    // The steps over which a column's use is averaged.
  double alpha = 0.5;         // The weight of permanence against overlap in equation 8.
  int seed = 1;

  // Calls f(name, member, least, most).
  template <class F>
  void ForEachParameter(F f) {
    f("columns", columns, 16, kMaxColumns);
    f("active_columns", active_columns, 1, 256);
    f("receptive_field", receptive_field, 0.001, 1);
    f("potential_share", potential_share, 0.01, 1);
    f("connected", connected, 0.01, 1);
    f("connected_share", connected_share, 0.01, 1);
    f("inhibition_radius", inhibition_radius, 0, 512);
    f("learning", learning, 0, 1);
    f("increment", increment, 0, 1);
    f("decrement", decrement, 0, 1);
    f("boost_strength", boost_strength, 0, 100);
    f("boost_period", boost_period, 1, 1'000'000);
    f("alpha", alpha, 0, 4);
    f("seed", seed, 0, 1'000'000'000);
  }

  // Checks the members against each other, given that each is within its range.
  absl::Status Validate() const {
    if (active_columns > columns) {
      return absl::InvalidArgumentError("pooler.active_columns must not exceed pooler.columns");
    }
    if (boost_strength > 0 && !learning) {
      return absl::InvalidArgumentError("pooler.boost_strength needs pooler.learning to be 1");
    }
    return absl::OkStatus();
  }

  bool operator==(const PoolerConfig&) const = default;
};

}  // namespace engram
