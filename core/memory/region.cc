#include "core/memory/region.h"

#include "absl/strings/str_cat.h"

namespace engram {
namespace {

// What the papers leave unsaid is taken from the standard sizes.
RegionConfig PaperBase() {
  RegionConfig config = StandardRegion();
  config.temporal_memory.steady_winners = false;
  return config;
}

}  // namespace

absl::Status RegionConfig::Validate() const {
  if (absl::Status status = pooler.Validate(); !status.ok()) return status;
  if (absl::Status status = temporal_memory.Validate(); !status.ok()) return status;
  const int most_columns = kMaxSdrBits >> CellBits(temporal_memory);
  if (pooler.columns > most_columns) {
    return absl::InvalidArgumentError(
        absl::StrCat("with temporal_memory.cells_per_column at ", temporal_memory.cells_per_column,
                     ", pooler.columns must not exceed ", most_columns));
  }
  if (temporal_memory.activation_threshold > pooler.active_columns) {
    return absl::InvalidArgumentError(
        "temporal_memory.activation_threshold must not exceed pooler.active_columns");
  }
  return absl::OkStatus();
}

size_t RegionConfig::FullBytes(int inputs) const {
  return SpatialPooler::FullBytes(pooler, inputs) +
         TemporalMemory::FullBytes(temporal_memory, pooler.columns, pooler.active_columns);
}

RegionConfig DefaultRegion() { return {}; }

RegionConfig CompactRegion() {
  return {.pooler = {.columns = 256, .active_columns = 8},
          .temporal_memory = {.cells_per_column = 2,
                              .segments = 192,
                              .segments_per_cell = 3,
                              .synapses_per_segment = 8,
                              .new_synapses = 6,
                              .activation_threshold = 3,
                              .matching_threshold = 2,
                              .initial_permanence = 0.5}};
}

RegionConfig StandardRegion() {
  return {.pooler = {.columns = 2048, .active_columns = 40, .learning = true},
          .temporal_memory = {.rule = LearningRule::kHtm,
                              .cells_per_column = 32,
                              .segments = 1 << 20,
                              .segments_per_cell = 128,
                              .synapses_per_segment = 32,
                              .new_synapses = 20,
                              .activation_threshold = 13,
                              .matching_threshold = 10,
                              .initial_permanence = 0.21,
                              .steady_winners = true}};
}

RegionConfig PaperHtmAiRegion() {
  RegionConfig config = PaperBase();
  config.pooler.connected_share = 1 - config.pooler.connected;
  TemporalMemoryConfig& memory = config.temporal_memory;
  memory.rule = LearningRule::kHtmAi;
  memory.as_printed = true;
  memory.segments = 1 << 18;
  memory.activation_threshold = 4;
  memory.matching_threshold = 4;
  memory.initial_permanence = 0.2;
  memory.connected = 0.8;
  memory.omega = 4.5;
  return config;
}

RegionConfig PaperTplLaRegion() {
  RegionConfig config = PaperBase();
  config.pooler.learning = false;  // A symbol must have the same columns whenever it comes.
  TemporalMemoryConfig& memory = config.temporal_memory;
  memory.rule = LearningRule::kTplLa;
  memory.segments = 1 << 19;  // 13,107 steps of 40 columns.
  memory.initial_permanence = 0.8;
  memory.connected = 0.8;
  memory.decrement = 0.01;
  return config;
}

}  // namespace engram
