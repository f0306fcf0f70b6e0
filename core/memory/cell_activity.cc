#include "core/memory/cell_activity.h"

#include <algorithm>
#include <functional>

namespace engram {
namespace {

bool RisesBelow(const Sdr& sdr, int bound) {
  return std::ranges::adjacent_find(sdr, std::greater_equal()) == sdr.end() &&
         (sdr.empty() || sdr.back() < bound);
}

}  // namespace

CellActivity::CellActivity(int columns, int active_columns, int cell_bits, bool has_intensities)
    : column_count_(columns),
      most_columns_(active_columns),
      cell_bits_(cell_bits),
      intensities_(has_intensities ? columns : 0) {
  columns_.reserve(active_columns);
  active_.reserve(active_columns);
  winners_.reserve(active_columns << cell_bits);
}

size_t CellActivity::FullBytes(int columns, int active_columns, int cell_bits) {
  return active_columns * sizeof(uint32_t) + columns * sizeof(Intensity) +
         (active_columns + (active_columns << cell_bits)) * sizeof(uint16_t);
}

void CellActivity::Start(std::span<const Intensity> intensities) {
  Clear();
  std::copy_n(intensities.begin(), intensities_.size(), intensities_.begin());
}

void CellActivity::Clear() {
  columns_.clear();
  active_.clear();
  winners_.clear();
}

void CellActivity::ActiveCells(Sdr& cells) const {
  cells.clear();
  for (size_t i = 0; i < columns_.size(); ++i) AppendCells(columns_[i], active_[i], cells);
}

void CellActivity::Expand(uint8_t* cells) const {
  std::fill_n(cells, column_count_ << cell_bits_, 0);
  for (size_t i = 0; i < columns_.size(); ++i) {
    uint8_t* column = cells + Cell(columns_[i], 0);
    for (uint32_t places = active_[i]; places != 0; places &= places - 1) {
      column[std::countr_zero(places)] = 1;
    }
  }
}

// The columns that share a shift are placed together, at the first shift that finds all their
// slots free. With 40 columns that fails less than once in a hundred steps.
ActivityIndex CellActivity::Index(const IntensityRates& rates) const {
  constexpr int kSlots = ActivityIndex::kSlots;
  ActivityIndex index;
  std::array<uint64_t, kSlots> unshifted{};
  uint64_t groups = 0;
  for (const uint16_t column : columns_) {
    const uint64_t slot = uint64_t{1} << column / kSlots % kSlots;
    if ((unshifted[column % kSlots] & slot) != 0) return index;
    unshifted[column % kSlots] |= slot;
    groups |= uint64_t{1} << column % kSlots;
  }
  for (uint64_t free = UINT64_MAX; groups != 0; groups &= groups - 1) {
    const int group = std::countr_zero(groups);
    uint64_t shifts = UINT64_MAX;
    for (uint64_t slots = unshifted[group]; slots != 0; slots &= slots - 1) {
      shifts &= std::rotr(free, std::countr_zero(slots));
    }
    if (shifts == 0) return index;
    index.shifts[group] = static_cast<uint16_t>(std::countr_zero(shifts));
    free &= ~std::rotl(unshifted[group], index.shifts[group]);
  }
  for (size_t i = 0; i < columns_.size(); ++i) {
    const uint16_t column = columns_[i];
    const int slot = (column / kSlots + index.shifts[column % kSlots]) % kSlots;
    index.columns[slot] = column;
    index.low_cells[slot] = static_cast<uint16_t>(active_[i]);
    index.high_cells[slot] = static_cast<uint16_t>(active_[i] >> 16);
    if (intensities_.empty()) continue;
    index.rates[slot] = static_cast<uint16_t>(rates[intensity(column)] - rates[0]);
  }
  index.complete = true;
  return index;
}

void CellActivity::Persist(Archive& archive) {
  archive(intensities_);
  archive.Growing(columns_, most_columns_);
  archive.Growing(active_, most_columns_);
  archive.Growing(winners_, most_columns_ << cell_bits_);
  if (!archive.reading()) return;
  const auto in_column = [&](uint64_t cells) { return cells >> (1 << cell_bits_) == 0; };
  archive.Require(RisesBelow(columns_, column_count_) &&
                  RisesBelow(winners_, column_count_ << cell_bits_) &&
                  active_.size() == columns_.size() && std::ranges::all_of(active_, in_column));
}

}  // namespace engram
