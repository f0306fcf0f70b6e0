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
      first_(columns, kNoSegment),
      loads_((columns << cell_bits_) + kMaxCellsPerColumn) {}

size_t SegmentTable::FullBytes(const TemporalMemoryConfig& config, int columns) {
  const size_t segment_bytes = sizeof(uint16_t) + sizeof(uint32_t) + sizeof(Segment) +
                               RowWidth(config) * (sizeof(uint16_t) + sizeof(Permanence));
  return MostSegments(config, columns) * segment_bytes + columns * sizeof(Segment) +
         (columns << CellBits(config)) + kMaxCellsPerColumn;
}

Segment SegmentTable::Add(uint16_t cell) {
  Segment segment = kNoSegment;
  if (loads_[cell] >= most_per_cell_) {
    segment = StalestOn(cell);
  } else {
    const bool full = size() == most_;
    segment = full ? NextStale() : Append();
    if (full) Unlink(segment);
    cells_[segment] = cell;
    Link(segment);
  }
  MarkUsed(segment);
  return segment;
}

Segment SegmentTable::Append() {
  const size_t count = size() + 1;
  if (count > cells_.capacity()) {
    // Left to themselves, the vectors would double past the limit.
    const size_t room = std::min(most_, std::max<size_t>(64, 2 * size()));
    cells_.reserve(room);
    last_used_.reserve(room);
    next_.reserve(room);
    sources_.reserve(room * width_);
    permanences_.reserve(room * width_);
  }
  cells_.emplace_back();
  last_used_.emplace_back();
  next_.emplace_back();
  sources_.resize(count * width_);
  permanences_.resize(count * width_);
  return static_cast<Segment>(count - 1);
}

// Ties go to the higher segment, so that the order of a column's list never matters.
Segment SegmentTable::StalestOn(uint16_t cell) const {
  uint64_t stalest = 0;
  for (Segment s = first_[cell >> cell_bits_]; s != kNoSegment; s = next_[s]) {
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

void SegmentTable::Link(Segment segment) {
  Segment& first = first_[cells_[segment] >> cell_bits_];
  next_[segment] = first;
  first = segment;
  ++loads_[cells_[segment]];
}

void SegmentTable::Unlink(Segment segment) {
  Segment* link = &first_[cells_[segment] >> cell_bits_];
  while (*link != segment) link = &next_[*link];
  *link = next_[segment];
  --loads_[cells_[segment]];
}

void SegmentTable::Persist(Archive& archive) {
  archive(now_, hand_);
  archive.Growing(cells_, most_);
  archive.Growing(last_used_, most_);
  archive.Growing(sources_, most_ * width_);
  archive.Growing(permanences_, most_ * width_);
  if (archive.reading()) Relink(archive);
  archive.Scratch(first_, next_, loads_);
}

void SegmentTable::Relink(Archive& archive) {
  const size_t cell_count = first_.size() << cell_bits_;
  uint16_t highest_source = 0;
  for (const uint16_t source : sources_) highest_source = std::max(highest_source, source);
  if (!archive.Require(hand_ < most_ && highest_source < cell_count &&
                       last_used_.size() == size() && sources_.size() == size() * width_ &&
                       permanences_.size() == size() * width_)) {
    return;
  }
  std::ranges::fill(first_, kNoSegment);
  std::ranges::fill(loads_, 0);
  next_.resize(size());
  for (Segment segment = 0; segment < size(); ++segment) {
    const uint16_t cell = cells_[segment];
    if (!archive.Require(cell < cell_count && loads_[cell] < most_per_cell_)) return;
    Link(segment);
  }
}

}  // namespace engram
