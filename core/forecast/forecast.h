// What a model expects of its first field at one horizon.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "core/base/time.h"

namespace engram {

struct Interval {
  double coverage = 0;
  double lower = 0;
  double upper = 0;

  bool operator==(const Interval&) const = default;
};

struct RankedCategory {
  std::string category;
  double probability = 0;

  bool operator==(const RankedCategory&) const = default;
};

// A number has a value and intervals; a category has ranked categories.
struct Forecast {
  int horizon = 0;
  std::optional<Micros> time;  // Absent until the stream has times and a sampling interval.
  double value = 0;            // The median.
  absl::InlinedVector<Interval, 1> intervals;  // One for each of Config::coverages.
  std::vector<RankedCategory> categories;      // Likeliest first.

  bool operator==(const Forecast&) const = default;
};

}  // namespace engram
