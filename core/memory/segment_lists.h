// Each column's segments, as runs in one array. A list that outgrows its run moves to the free end,
// and when that is used up all are packed again, so the lists change without allocating.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/base/archive.h"

namespace engram {

using Segment = uint32_t;

class SegmentLists {
 public:
  // A list may be read in whole chunks of this many, past its end.
  static constexpr size_t kChunk = 32;

  explicit SegmentLists(int columns) : runs_(columns), segments_(kChunk) {}

  static size_t FullBytes(int columns, size_t capacity) {
    return columns * sizeof(Run) + (2 * capacity + kChunk) * sizeof(Segment);
  }

  // In no particular order.
  std::span<const Segment> operator[](int column) const {
    return {&segments_[runs_[column].start], runs_[column].size};
  }

  // False if there is no room until the next Pack().
  [[nodiscard]] bool Insert(int column, Segment segment);
  void Erase(int column, Segment segment);

  // Lists each segment i under the column cells[i] >> cell_bits, with room for `capacity` in all.
  void Pack(std::span<const uint16_t> cells, int cell_bits, size_t capacity);

  int columns() const { return static_cast<int>(runs_.size()); }

  // Saves nothing: the owner packs the lists afresh.
  void Persist(Archive& archive) const { archive.Scratch(runs_, segments_); }

 private:
  struct Run {
    uint32_t start = 0;
    uint16_t size = 0;
    uint16_t room = 0;
  };

  std::vector<Run> runs_;
  std::vector<Segment> segments_;
  uint32_t end_ = 0;  // Of the last run.
};

}  // namespace engram
