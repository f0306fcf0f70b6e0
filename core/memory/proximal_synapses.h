// The synapses from input bits to columns, which are all that a spatial pooler knows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/base/archive.h"
#include "core/encoding/sdr.h"
#include "core/memory/aligned_vector.h"
#include "core/memory/permanence.h"
#include "core/memory/pooler_config.h"

namespace engram {

class ProximalSynapses {
 public:
  // Draws them at random: equation 1.
  ProximalSynapses(const PoolerConfig& config, int inputs);

  // Shared copies count towards no model's size, so together they have a limit of their own.
  static constexpr size_t kMostShared = 64;
  static constexpr size_t kMostSharedBytes = size_t{16} << 20;

  // The one copy for all poolers of this config, which must have learning off, or null if copies
  // that are in use leave no room for it. Thread-safe.
  static std::shared_ptr<const ProximalSynapses> Shared(const PoolerConfig& config, int inputs);

  static size_t Bytes(const PoolerConfig& config, int inputs);

  // The 64-bit words in a row with one bit for each column.
  static size_t RowWords(const PoolerConfig& config);

  // The Hebbian rule: in each of `columns`, synapses from `input` rise and the others fall.
  void Learn(SdrView input, SdrView columns);

  // Brings the columns' strengths up to date after Learn().
  void MeasureStrengths(SdrView columns);

  // The matrix B of equation 2: for each input bit, a row of the columns connected to it.
  const uint64_t* connected() const { return connected_.data(); }

  // For each column, the second term of equation 8, in intensity steps.
  const uint16_t* strengths() const { return strengths_.data(); }

  // One for each input bit, or kNoSynapse. Kept only with learning on.
  std::span<const Permanence> permanences(int column) const {
    return std::span(permanences_).subspan(column * changes_.size(), inputs_);
  }

  // With learning off there is nothing to save: the config gives the same synapses again.
  void Persist(Archive& archive);

 private:
  void DrawColumn(int column, std::span<Permanence> row) const;
  uint16_t Strength(std::span<const Permanence> row) const;
  std::span<Permanence> Row(int column);

  PoolerConfig config_;
  int inputs_;
  size_t words_;
  AlignedVector<uint64_t> connected_;
  std::vector<uint16_t> strengths_;
  AlignedVector<Permanence> permanences_;
  AlignedVector<Permanence> changes_;  // What Learn() adds to a row.
  Sdr crossed_;
};

}  // namespace engram
