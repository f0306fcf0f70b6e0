// Storage for a temporal memory's distal segments: flat rows of synapses, listed by column.
//
// Only the segments of the columns that just became active decide a step, so those are checked on
// demand, and no index from cells to the synapses that they feed is needed.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/base/archive.h"
#include "core/memory/aligned_vector.h"
#include "core/memory/permanence.h"
#include "core/memory/segment_lists.h"
#include "core/memory/temporal_memory_config.h"

namespace engram {

inline constexpr int kEvictionSample = 4;

// Enough to number the cells of one column.
inline int CellBits(const TemporalMemoryConfig& config) {
  return static_cast<int>(std::bit_width(static_cast<unsigned>(config.cells_per_column - 1)));
}

// Grows up to the config's limits, and from then on reuses segments that have gone unused.
class SegmentTable {
 public:
  SegmentTable(const TemporalMemoryConfig& config, int columns);

  static size_t FullBytes(const TemporalMemoryConfig& config, int columns);

  // A segment on `cell`, for the caller to fill. If the cell is full, its stalest makes room. If
  // the table is full, the stalest of the next kEvictionSample does, going round in a circle.
  Segment Add(uint16_t cell);

  void MarkUsed(Segment segment) { last_used_[segment] = now_; }
  void Tick() { ++now_; }

  size_t size() const { return cells_.size(); }
  size_t capacity() const { return cells_.capacity(); }
  int width() const { return width_; }  // Of a row: 8, 16 or 32.
  int cell_bits() const { return cell_bits_; }
  uint16_t cell(Segment segment) const { return cells_[segment]; }

  // The number of segments on each cell of a column. 32 bytes are readable.
  const uint8_t* loads(int column) const { return &loads_[column << cell_bits_]; }

  // In no particular order, which therefore must never affect a result.
  std::span<const Segment> InColumn(int column) const { return lists_[column]; }

  // Rows of presynaptic cells and permanences. A place is empty while its permanence is 0 or less.
  uint16_t* sources(Segment s) { return sources_.data() + size_t{s} * width_; }
  const uint16_t* sources(Segment s) const { return sources_.data() + size_t{s} * width_; }
  Permanence* permanences(Segment s) { return permanences_.data() + size_t{s} * width_; }
  const Permanence* permanences(Segment s) const {
    return permanences_.data() + size_t{s} * width_;
  }

  void Persist(Archive& archive);

 private:
  Segment Place(uint16_t cell);
  Segment Append();
  Segment StalestOn(uint16_t cell) const;
  Segment NextStale();
  void Restore(Archive& archive);

  size_t most_;
  int most_per_cell_;
  int width_;
  int cell_bits_;

  uint32_t now_ = 0;  // Counts learning steps. Ages are differences, so it may wrap.
  Segment hand_ = 0;  // Where NextStale() goes on from.
  std::vector<uint16_t> cells_;
  std::vector<uint32_t> last_used_;
  AlignedVector<uint16_t> sources_;
  AlignedVector<Permanence> permanences_;

  // These follow from `cells_`, and are not saved.
  SegmentLists lists_;
  std::vector<uint8_t> loads_;
};

}  // namespace engram
