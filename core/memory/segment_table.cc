#include "core/memory/segment_table.h"

#include <algorithm>

namespace engram {
namespace {

int RowWidth(const TemporalMemoryConfig& config) {
  return static_cast<int>(std::bit_ceil<unsigned>(std::max(8, config.synapses_per_segment)));
}

size_t MostSegments(const TemporalMemoryConfig& config, int columns) {
  return std::min(config.segments, columns * config.cells_per_column * config.segments_per_cell);
}

}  // namespace

SegmentTable::SegmentTable(const TemporalMemoryConfig& config, int columns)
    : most_(MostSegments(config, columns)),
      most_per_cell_(config.segments_per_cell),
      width_(RowWidth(config)),
      cell_bits_(CellBits(config)),
      lists_(columns),
      loads_((columns << cell_bits_) + kMaxCellsPerColumn) {}

size_t SegmentTable::FullBytes(const TemporalMemoryConfig& config, int columns) {
  const size_t segment_bytes = sizeof(uint16_t) + sizeof(uint32_t) +
                               RowWidth(config) * (sizeof(uint16_t) + sizeof(Permanence));
  return MostSegments(config, columns) * segment_bytes +
         SegmentLists::FullBytes(columns, MostSegments(config, columns)) +
         (columns << CellBits(config)) + kMaxCellsPerColumn;
}

Segment SegmentTable::Add(uint16_t cell) {
  const Segment segment = loads_[cell] >= most_per_cell_ ? StalestOn(cell) : Place(cell);
  MarkUsed(segment);
  return segment;
}

Segment SegmentTable::Place(uint16_t cell) {
  const bool full = size() == most_;
  const Segment segment = full ? NextStale() : Append();
  if (full) {
    lists_.Erase(cells_[segment] >> cell_bits_, segment);
    --loads_[cells_[segment]];
  }
  cells_[segment] = cell;
  ++loads_[cell];
  if (!lists_.Insert(cell >> cell_bits_, segment)) lists_.Pack(cells_, cell_bits_, capacity());
  return segment;
}

Segment SegmentTable::Append() {
  const size_t count = size() + 1;
  if (count > cells_.capacity()) {
    // Left to themselves, the vectors would double past the limit.
    const size_t room = std::min(most_, std::max<size_t>(64, 2 * size()));
    cells_.reserve(room);
    last_used_.reserve(room);
    sources_.reserve(room * width_);
    permanences_.reserve(room * width_);
    lists_.Pack(cells_, cell_bits_, room);
  }
  cells_.emplace_back();
  last_used_.emplace_back();
  sources_.resize(count * width_);
  permanences_.resize(count * width_);
  return static_cast<Segment>(count - 1);
}

// Ties go to the higher segment, so that the order of a column's list never matters.
Segment SegmentTable::StalestOn(uint16_t cell) const {
  uint64_t stalest = 0;
  for (const Segment s : lists_[cell >> cell_bits_]) {
    const uint64_t rank = uint64_t{now_ - last_used_[s]} << 32 | s;
    stalest = std::max(stalest, rank * (cells_[s] == cell ? 1 : 0));
  }
  return static_cast<Segment>(stalest);
}

Segment SegmentTable::NextStale() {
  uint64_t stalest = 0;
  for (int i = 0; i < kEvictionSample; ++i) {
    stalest = std::max(stalest, uint64_t{now_ - last_used_[hand_]} << 32 | hand_);
    hand_ = hand_ + 1 == most_ ? 0 : hand_ + 1;
  }
  return static_cast<Segment>(stalest);
}

void SegmentTable::Persist(Archive& archive) {
  archive(now_, hand_);
  archive.Growing(cells_, most_);
  archive.Growing(last_used_, most_);
  archive.Growing(sources_, most_ * width_);
  archive.Growing(permanences_, most_ * width_);
  if (archive.reading()) Restore(archive);
  archive(lists_);
  archive.Scratch(loads_);
}

void SegmentTable::Restore(Archive& archive) {
  const size_t cell_count = lists_.columns() << cell_bits_;
  uint16_t highest_source = 0;
  for (const uint16_t source : sources_) highest_source = std::max(highest_source, source);
  if (!archive.Require(hand_ < most_ && highest_source < cell_count &&
                       last_used_.size() == size() && sources_.size() == size() * width_ &&
                       permanences_.size() == size() * width_)) {
    return;
  }
  std::ranges::fill(loads_, 0);
  for (const uint16_t cell : cells_) {
    if (!archive.Require(cell < cell_count && ++loads_[cell] <= most_per_cell_)) return;
  }
  lists_.Pack(cells_, cell_bits_, capacity());
}

}  // namespace engram
