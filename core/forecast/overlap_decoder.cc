#include "core/forecast/overlap_decoder.h"

#include <algorithm>
#include <functional>
#include <span>

namespace engram {

OverlapDecoder::OverlapDecoder(int columns, int active_columns, int most_categories)
    : no_column_(static_cast<uint16_t>(columns)),
      width_(active_columns),
      most_categories_(most_categories),
      predicted_(columns + 1) {}

size_t OverlapDecoder::FullBytes(int columns, int active_columns, int most_categories) {
  return sizeof(uint16_t) * active_columns * most_categories + columns + 1;
}

void OverlapDecoder::Learn(int category, SdrView columns) {
  const size_t end = (category + 1) * width_;
  if (end > rows_.capacity()) rows_.reserve(std::min(2 * end, most_categories_ * width_));
  if (end > rows_.size()) rows_.resize(end, no_column_);
  const std::span row = std::span(rows_).subspan(end - width_, width_);
  std::fill(std::ranges::copy(columns, row.begin()).out, row.end(), no_column_);
}

void OverlapDecoder::Rank(SdrView predicted_columns, size_t most, std::vector<Candidate>& ranked) {
  ranked.clear();
  for (const uint16_t column : predicted_columns) predicted_[column] = 1;
  for (size_t category = 0; category < rows_.size() / width_; ++category) {
    const std::span row = std::span(rows_).subspan(category * width_, width_);
    int hits = 0;
    for (const uint16_t column : row) hits += predicted_[column];
    if (hits == 0) continue;
    const double overlap = hits / static_cast<double>(width_ - std::ranges::count(row, no_column_));
    const auto place =
        std::ranges::upper_bound(ranked, overlap, std::greater(), &Candidate::overlap);
    ranked.insert(place, {static_cast<int>(category), overlap});
    if (ranked.size() > most) ranked.pop_back();
  }
  for (const uint16_t column : predicted_columns) predicted_[column] = 0;
}

void OverlapDecoder::Persist(Archive& archive) {
  archive.Growing(rows_, most_categories_ * width_);
  archive.Scratch(predicted_);
  if (archive.reading()) {
    archive.Require(rows_.size() % width_ == 0 &&
                    std::ranges::all_of(rows_, [&](uint16_t c) { return c <= no_column_; }));
  }
}

}  // namespace engram
