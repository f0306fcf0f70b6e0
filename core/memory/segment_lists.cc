#include "core/memory/segment_lists.h"

#include <algorithm>

namespace engram {

bool SegmentLists::Insert(int column, Segment segment) {
  Run& run = runs_[column];
  if (run.size == run.room) {
    const auto room = static_cast<uint16_t>(run.size + run.size / 2 + 2);
    if (end_ + room + kChunk > segments_.size()) return false;
    std::copy_n(&segments_[run.start], run.size, &segments_[end_]);
    run.start = end_;
    run.room = room;
    end_ += room;
  }
  segments_[run.start + run.size++] = segment;
  return true;
}

void SegmentLists::Erase(int column, Segment segment) {
  Run& run = runs_[column];
  Segment* const list = &segments_[run.start];
  --run.size;
  *std::find(list, list + run.size, segment) = list[run.size];
}

void SegmentLists::Pack(std::span<const uint16_t> cells, int cell_bits, size_t capacity) {
  if (segments_.size() != 2 * capacity + kChunk) {
    segments_ = std::vector<Segment>(2 * capacity + kChunk);
  }
  std::ranges::fill(runs_, Run{});
  for (const uint16_t cell : cells) ++runs_[cell >> cell_bits].room;
  end_ = 0;
  for (Run& run : runs_) {
    run.start = end_;
    run.room += run.room / 4;
    end_ += run.room;
  }
  for (Segment segment = 0; segment < cells.size(); ++segment) {
    Run& run = runs_[cells[segment] >> cell_bits];
    segments_[run.start + run.size++] = segment;
  }
}

}  // namespace engram
