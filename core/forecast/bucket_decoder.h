// The HTM_AI paper's decoder for numbers: for each horizon, a single-layer softmax classifier from
// cells to 22 buckets of the range. It is coarse, and cannot leave the range that it has seen.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/base/archive.h"
#include "core/encoding/sdr.h"

namespace engram {

class BucketDecoder {
 public:
  static constexpr int kBuckets = 22;
  static constexpr size_t kMostCells = 2048;  // Of one step. Any more are left out.
  using Probabilities = std::array<float, kBuckets>;

  // Cells are below `cell_count`. `horizons` count steps, and are positive and not empty.
  BucketDecoder(int cell_count, std::span<const int> horizons);

  static size_t FullBytes(int cell_count, std::span<const int> horizons);

  // Takes the cells that `value` activated. `position` is the value's place in the range, in
  // [0, 1]. With `learn`, the cells of earlier steps learn that this value followed them.
  void Step(SdrView cells, double value, double position, bool learn);

  // Starts a new sequence: no earlier step learns from a later one.
  void Reset();

  // For horizons[index] steps after the latest.
  Probabilities Classify(size_t index) const;

  // The mean of the values lately seen in the likeliest bucket, or the latest value at first.
  double Forecast(size_t index) const;

  void Persist(Archive& archive);

 private:
  // A row of weights is padded to whole vectors. Each lane is summed alone, so that the result does
  // not depend on their width.
  static constexpr size_t kRow = 24;
  using Row = std::array<float, kRow>;

  const Sdr& CellsAt(int steps_ago) const;
  size_t RowStart(size_t index, uint16_t cell) const;
  Row Logits(size_t index, SdrView cells) const;
  Probabilities Softmax(size_t index, SdrView cells) const;
  void Train(size_t index, SdrView cells, int bucket);
  void AddSlot(uint16_t cell);

  std::vector<int> horizons_;
  std::vector<Sdr> history_;  // A ring, whose latest entry is at `latest_`.
  uint32_t latest_ = 0;
  double latest_value_ = 0;
  std::array<double, kBuckets> means_{};
  std::array<uint8_t, kBuckets> counts_{};
  // Few cells are ever active, so weights are kept for those alone: a row for each horizon.
  std::vector<uint32_t> slots_;  // For each cell, counted from 1; 0 while it has no weights.
  std::vector<float> weights_;
};

}  // namespace engram
