// The spatial pooler: turns input bits into a few active columns, each with its intensity. The
// equation numbers are those of the HTM_AI paper (Niu et al., 2022).
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/base/archive.h"
#include "core/encoding/sdr.h"
#include "core/memory/aligned_vector.h"
#include "core/memory/intensity.h"
#include "core/memory/pooler_config.h"
#include "core/memory/proximal_synapses.h"

namespace engram {

// With config.learning off, the synapses are not saved. Nor do they count towards the size, so long
// as they can be shared: see ProximalSynapses::Shared().
class SpatialPooler {
 public:
  // `config` must be valid, and 1 <= inputs < kMaxSdrBits.
  SpatialPooler(const PoolerConfig& config, int inputs, IntensityForm form = IntensityForm::kNone);

  // The most heap that such a pooler holds, synapses that can be shared aside.
  static size_t FullBytes(const PoolerConfig& config, int inputs);

  // `input` holds distinct bits below `inputs`.
  void Step(SdrView input, bool learn);

  // The winners of the latest step: config.active_columns of them, unless fewer have any overlap
  // or survive local inhibition. They are not saved.
  const Sdr& columns() const { return columns_; }

  // One for every column, winning or not. Empty with IntensityForm::kNone.
  std::span<const Intensity> intensities() const { return intensities_; }

  const ProximalSynapses& synapses() const { return own_ ? *own_ : *shared_; }

  void Persist(Archive& archive);

 private:
  void PickByScore();
  void StandardiseIntensities();
  void TrackDuty();

  PoolerConfig config_;
  IntensityForm form_;
  std::shared_ptr<const ProximalSynapses> shared_;
  std::optional<ProximalSynapses> own_;
  std::vector<float> duty_;  // With boosting: the share of recent steps that each column won.

  AlignedVector<uint64_t> planes_;
  AlignedVector<uint16_t> overlaps_;
  std::vector<int64_t> scores_;  // These two are empty without boosting or local inhibition.
  std::vector<int64_t> ranked_;
  Sdr columns_;
  std::vector<Intensity> intensities_;
};

}  // namespace engram
