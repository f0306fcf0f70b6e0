// One row of a file, ready for a model.
#pragma once

#include <string>

#include "core/model/point.h"

namespace engram::files {

inline constexpr int kMaxSeries = 100'000;

struct Row {
  Point point;
  int series = 0;        // Counted in the order that series first appear in the file.
  std::string sequence;  // The cell of the sequence column.
};

}  // namespace engram::files
