// The rule, sizes and rates of a temporal memory. The defaults are the served model's.
#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "core/memory/intensity.h"

namespace engram {

inline constexpr int kMaxCellsPerColumn = 32;
inline constexpr int kMaxSynapsesPerSegment = 32;

enum class LearningRule : uint8_t {
  kHtm,    // Fixed increments. The TPL_LA paper calls this TPL.
  kHtmAi,  // Increments that follow the columns' activation intensities.
  kTplLa,  // Location awareness: each surprise is learned at once, by cells of its own.
};

struct TemporalMemoryConfig {
  LearningRule rule = LearningRule::kHtmAi;  // Follows from the algorithm, so it is no parameter.
  bool as_printed = false;                   // HTM_AI only: see IntensityForm.
  int cells_per_column = 8;                  // More tell more contexts apart, and learn slower.
  int segments = 4096;                       // In all: this sets the size at full age.
  int segments_per_cell = 4;                 // This bounds the time of a step.
  int synapses_per_segment = 16;
  int new_synapses = 8;          // A learning segment grows until this many are active.
  int activation_threshold = 5;  // Active connected synapses with which a segment predicts.
  int matching_threshold = 4;    // Active synapses with which it learns in a bursting column.
  double initial_permanence = 0.4;
  double connected = 0.5;
  double increment = 0.1;  // These two are for HTM and TPL_LA.
  double decrement = 0.1;
  double omega = 3.5;  // HTM_AI's rates are about exp(-omega).
  // For matching segments whose column stayed off. Above 0, each step looks at every segment.
  double mistake_decrement = 0;
  // A column that stays active keeps its winner cell, unless a segment picks another. A slowly
  // moving input then settles on fewer cells, but repeats are not counted. Neither paper has this.
  bool steady_winners = false;
  int seed = 1;

  // Calls f(name, member, least, most).
  template <class F>
  void ForEachParameter(F f) {
    f("as_printed", as_printed, 0, 1);
    f("cells_per_column", cells_per_column, 1, kMaxCellsPerColumn);
    f("segments", segments, 16, 1 << 22);
    f("segments_per_cell", segments_per_cell, 1, 250);
    f("synapses_per_segment", synapses_per_segment, 1, kMaxSynapsesPerSegment);
    f("new_synapses", new_synapses, 1, kMaxSynapsesPerSegment);
    f("activation_threshold", activation_threshold, 1, kMaxSynapsesPerSegment);
    f("matching_threshold", matching_threshold, 1, kMaxSynapsesPerSegment);
    f("initial_permanence", initial_permanence, 0.01, 1);
    f("connected", connected, 0.01, 1);
    f("increment", increment, 0, 1);
    f("decrement", decrement, 0, 1);
    f("omega", omega, 2, 8);
    f("mistake_decrement", mistake_decrement, 0, 1);
    f("steady_winners", steady_winners, 0, 1);
    f("seed", seed, 0, 1'000'000'000);
  }

  // Checks the members against each other, given that each is within its range.
  absl::Status Validate() const {
    if (matching_threshold <= activation_threshold && activation_threshold <= new_synapses &&
        new_synapses <= synapses_per_segment) {
      return absl::OkStatus();
    }
    return absl::InvalidArgumentError(
        "the temporal_memory parameters must keep this order: matching_threshold <= "
        "activation_threshold <= new_synapses <= synapses_per_segment");
  }

  // What the rule needs from the pooler.
  IntensityForm intensity_form() const {
    if (rule != LearningRule::kHtmAi) return IntensityForm::kNone;
    return as_printed ? IntensityForm::kPrinted : IntensityForm::kServed;
  }

  bool operator==(const TemporalMemoryConfig&) const = default;
};

}  // namespace engram
