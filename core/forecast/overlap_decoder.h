// The HTM_AI paper's decoder for categories: ranks them by how many of their columns are predicted.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/base/archive.h"
#include "core/encoding/sdr.h"

namespace engram {

// The caller numbers the categories from 0, and may give an old number to a new category.
class OverlapDecoder {
 public:
  struct Candidate {
    int category = 0;
    double overlap = 0;  // The share of its columns that are predicted.

    bool operator==(const Candidate&) const = default;
  };

  OverlapDecoder(int columns, int active_columns, int most_categories);

  static size_t FullBytes(int columns, int active_columns, int most_categories);

  // Notes the columns that `category` has now, at most `active_columns` of them.
  void Learn(int category, SdrView columns);

  // Up to `most` categories that have any overlap, highest first. Ties go to the lower number.
  void Rank(SdrView predicted_columns, size_t most, std::vector<Candidate>& ranked);

  void Persist(Archive& archive);

 private:
  uint16_t no_column_;  // Pads a short row. It is one past the last column, and never predicted.
  size_t width_;
  size_t most_categories_;
  std::vector<uint16_t> rows_;  // Each category's columns.
  std::vector<uint8_t> predicted_;
};

}  // namespace engram
