// The series that the benchmarks run on.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/base/time.h"

namespace engram::bench {

struct Sample {
  Micros time = 0;
  double value = 0;
};
using Series = std::vector<Sample>;

// A file like NAB's: a header, then rows such as "2014-07-01 00:30:00,8127", in time order.
absl::StatusOr<Series> ReadSeries(const std::string& path);

// A noisy daily and weekly cycle, as long as NAB's taxi series and at the same interval.
Series SimulateSeries();

// `series` must outlive the benchmarks.
void RegisterStageBenchmarks(const Series& series);
void RegisterModelBenchmarks(const Series& series);

}  // namespace engram::bench
