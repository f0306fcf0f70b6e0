// The state of a temporal memory's cells at one step.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/base/archive.h"
#include "core/encoding/sdr.h"
#include "core/memory/intensity.h"

namespace engram {

// The active columns in a perfect hash table that fits in vector registers, where 32 synapses can
// be looked up at once. A column's slot is (column / kSlots + shifts[column % kSlots]) % kSlots.
struct alignas(64) ActivityIndex {
  static constexpr int kSlots = 64;
  using Table = std::array<uint16_t, kSlots>;

  Table shifts{};
  Table columns{};
  Table low_cells{};  // The column's active cells, as bits. Both are zero in an empty slot.
  Table high_cells{};
  Table rates{};          // Its entry in IntensityRates, as an excess over that for no intensity.
  bool complete = false;  // False if the columns did not fit.
};

// A cell's number is its column, followed by `cell_bits` for its place in the column.
class CellActivity {
 public:
  CellActivity(int columns, int active_columns, int cell_bits, bool has_intensities);

  static size_t FullBytes(int columns, int active_columns, int cell_bits);

  // Leaves no cell active. `intensities` is ignored unless this was made to have them.
  void Start(std::span<const Intensity> intensities);
  void Clear();

  // Columns come in rising order. Bit i of `active` and `winners` is the column's cell i.
  void Add(uint16_t column, uint32_t active, uint32_t winners) {
    columns_.push_back(column);
    active_.push_back(active);
    AppendCells(column, winners, winners_);
  }

  const Sdr& columns() const { return columns_; }

  // The cells that learn, and that the next step grows synapses from.
  const Sdr& winners() const { return winners_; }

  void ActiveCells(Sdr& cells) const;

  // Writes 1 for each active cell and 0 for every other.
  void Expand(uint8_t* cells) const;

  // Of any column, active or not.
  Intensity intensity(int column) const { return intensities_[column]; }

  int cell_bits() const { return cell_bits_; }
  uint16_t Cell(int column, int place) const {
    return static_cast<uint16_t>(column << cell_bits_ | place);
  }

  ActivityIndex Index(const IntensityRates& rates) const;

  void Persist(Archive& archive);

  // Counts towards a size, and saves nothing.
  void PersistAsScratch(Archive& archive) const {
    archive.Scratch(columns_, active_, winners_, intensities_);
  }

 private:
  void AppendCells(int column, uint32_t places, Sdr& cells) const {
    for (; places != 0; places &= places - 1)
      cells.push_back(Cell(column, std::countr_zero(places)));
  }

  int column_count_;
  int most_columns_;
  int cell_bits_;
  Sdr columns_;
  std::vector<uint32_t> active_;  // For each of `columns_`, its active cells as bits.
  Sdr winners_;
  std::vector<Intensity> intensities_;
};

}  // namespace engram
