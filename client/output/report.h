// The page that `backtest --report` writes: one HTML file that needs nothing beside it.
#pragma once

#include <array>
#include <cstddef>
#include <deque>
#include <span>
#include <string>
#include <vector>

#include "client/files/row.h"
#include "client/output/summary.h"

namespace engram::output {

class Report {
 public:
  // A browser draws this many rows with ease. Of a longer run, the page shows the latest.
  static constexpr size_t kMaxRows = 250'000;

  void Add(const files::Row& row, const Result& result);

  // `value_name` labels the series in the chart.
  std::string Html(const Summary& summary, const std::string& value_name) const;

 private:
  static constexpr size_t kHorizons = 2;  // The shortest and the longest.

  struct Band {
    double time;
    double value;
    double lower;
    double upper;
  };

  struct Entry {
    int series;
    double time;  // In seconds, or the row's number in its series.
    double value;
    double score;
    std::array<Band, kHorizons> bands;
  };

  struct MarkedAlert {
    int series;
    double time;
    Alert alert;
  };

  static void AppendChart(std::span<const Entry* const> entries, const Config& config,
                          std::string* json);
  std::string Json(const Summary& summary, const std::string& value_name) const;

  std::deque<Entry> entries_;
  std::deque<MarkedAlert> alerts_;
  std::vector<int64_t> rows_;  // By series.
  bool truncated_ = false;
};

}  // namespace engram::output
