// Reads a number off the temporal memory: each winner cell, and its column, holds a weight, and the
// answer is their mean.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/base/archive.h"
#include "core/encoding/sdr.h"

namespace engram {

// Some of one step's winner cells. They are redundant, so a few stand for all.
class CellSample {
 public:
  CellSample() = default;
  explicit CellSample(SdrView cells) : size_(static_cast<uint8_t>(std::min(cells.size(), kMost))) {
    for (size_t i = 0; i < size_; ++i) cells_[i] = cells[i * cells.size() / size_];
  }

  SdrView cells() const { return std::span(cells_).first(size_); }

  void Persist(Archive& archive) {
    archive(cells_, size_);
    archive.Require(size_ <= kMost);
  }

 private:
  static constexpr size_t kMost = 16;

  std::array<uint16_t, kMost> cells_ = {};
  uint8_t size_ = 0;
};

// The shape of a temporal memory, as its readers need it. Without one, both are zero.
struct CellLayout {
  int columns = 0;
  int cell_bits = 0;  // A cell's number is its column's, followed by this many bits.

  int cells() const { return columns << cell_bits; }
};

class CellReadout {
 public:
  explicit CellReadout(CellLayout layout)
      : cell_bits_(layout.cell_bits), columns_(layout.columns), cells_(layout.cells()) {}

  static size_t Bytes(CellLayout layout) {
    return sizeof(float) * (layout.columns + layout.cells());
  }

  double Predict(const CellSample& sample) const;
  // Moves the answer for `sample` by `step`.
  void Nudge(const CellSample& sample, double step);

  void Persist(Archive& archive) { archive(columns_, cells_); }

 private:
  int cell_bits_;
  std::vector<float> columns_;
  std::vector<float> cells_;
};

}  // namespace engram
