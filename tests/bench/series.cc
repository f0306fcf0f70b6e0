#include "tests/bench/series.h"

#include <cmath>
#include <fstream>
#include <numbers>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/time/time.h"
#include "core/base/random.h"

namespace engram::bench {

absl::StatusOr<Series> ReadSeries(const std::string& path) {
  std::ifstream file(path);
  std::string line;
  std::getline(file, line);
  Series series;
  while (std::getline(file, line)) {
    const std::pair<std::string, std::string> cells = absl::StrSplit(line, ',');
    absl::Time time;
    double value = 0;
    if (!absl::ParseTime("%Y-%m-%d %H:%M:%S", cells.first, &time, nullptr) ||
        !absl::SimpleAtod(cells.second, &value)) {
      return absl::InvalidArgumentError("expected YYYY-MM-DD HH:MM:SS,NUMBER but found " + line);
    }
    series.push_back({absl::ToUnixMicros(time), value});
  }
  if (series.size() < 2) return absl::InvalidArgumentError("cannot read two rows from " + path);
  return series;
}

Series SimulateSeries() {
  Series series(10'320);
  Random random(1);
  double drift = 0;
  Micros time = 0;
  for (Sample& sample : series) {
    const auto wave = [&](double period) { return std::sin(2 * std::numbers::pi * time / period); };
    drift = 0.9 * drift + 2000 * (random.Uniform() - 0.5);
    sample = {time, std::round(15'000 + 9000 * wave(kDay) + 2500 * wave(kWeek) + drift)};
    time += 30 * kMinute;
  }
  return series;
}

}  // namespace engram::bench
