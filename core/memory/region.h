// A region: a spatial pooler feeding a temporal memory, and the sizes that it comes in.
#pragma once

#include <cstddef>

#include "absl/status/status.h"
#include "core/base/archive.h"
#include "core/encoding/sdr.h"
#include "core/memory/pooler_config.h"
#include "core/memory/spatial_pooler.h"
#include "core/memory/temporal_memory.h"
#include "core/memory/temporal_memory_config.h"

namespace engram {

struct RegionConfig {
  PoolerConfig pooler;
  TemporalMemoryConfig temporal_memory;

  // Checks both parts, and that they fit each other. Each member must be within its range.
  absl::Status Validate() const;

  // The most heap that a region with `inputs` input bits ever holds.
  size_t FullBytes(int inputs) const;

  bool operator==(const RegionConfig&) const = default;
};

RegionConfig DefaultRegion();
RegionConfig CompactRegion();
RegionConfig PaperHtmAiRegion();  // Table 1 of the HTM_AI paper, which has 104 input bits.
RegionConfig PaperTplLaRegion();
RegionConfig StandardRegion();  // The sizes at which HTM implementations are usually compared.

class Region {
 public:
  // `config` must be valid, and 1 <= inputs < kMaxSdrBits.
  Region(const RegionConfig& config, int inputs)
      : pooler_(config.pooler, inputs, config.temporal_memory.intensity_form()),
        memory_(config.temporal_memory, config.pooler.columns, config.pooler.active_columns) {}

  // `input` holds distinct bits below `inputs`.
  void Step(SdrView input, bool learn) {
    pooler_.Step(input, learn);
    memory_.Step(pooler_.columns(), pooler_.intensities(), learn);
  }

  // Starts a new sequence.
  void Reset() { memory_.Reset(); }

  // The latest step's active columns. They are not saved.
  const Sdr& columns() const { return pooler_.columns(); }

  const SpatialPooler& pooler() const { return pooler_; }
  const TemporalMemory& memory() const { return memory_; }

  void Persist(Archive& archive) { archive(pooler_, memory_); }

 private:
  SpatialPooler pooler_;
  TemporalMemory memory_;
};

}  // namespace engram
