// What a run over a file came to: counts, accuracy beside the naive forecast, and alerts.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "client/files/row.h"
#include "client/output/grid.h"
#include "core/model/model.h"

namespace engram::output {

// An alert or a violation.
struct Finding {
  int64_t row = 0;  // Counted from 1.
  int series = 0;
  std::string sequence;
  int64_t position = 0;
  Alert alert;
};

struct SeriesSummary {
  std::string name;
  int64_t rows = 0;
  int64_t alerts = 0;
  std::string next_category;  // As forecast at its latest row.
  ModelStats stats;           // The lifetime sums of its accuracy cover this run alone.
};

struct Summary {
  // Counts a row. The names and stats of `series` are for the caller to fill in.
  void Add(const files::Row& row, const Result& result);

  std::string title;
  Config config;  // Resolved.
  bool learning = true;
  std::vector<std::string> notes;
  int64_t rows = 0;
  std::array<int64_t, kPointStatuses> statuses = {};
  std::optional<Micros> first_time;
  std::optional<Micros> last_time;
  int64_t alerts = 0;
  int64_t violations = 0;
  std::deque<Finding> latest_alerts;
  std::deque<Finding> latest_violations;
  std::vector<SeriesSummary> series;  // By Row::series.
};

// `after`, with lifetime sums that leave out what had happened by `before`.
ModelStats StatsSince(const ModelStats& before, ModelStats after);

// A row for each horizon, or for a few that span them if there are many.
Grid AccuracyGrid(const Config& config, const ModelStats& stats);

// "10,320 rows from ... to ...", and a sentence on the rows that were not learned, if any.
std::string ExtentText(const Summary& summary);
std::string StatusText(const Summary& summary);

// The value and the expected value of the field that an alert blames, each spelled by `number`.
std::array<std::string, 2> AlertValues(const Alert& alert, std::string (*number)(double));

std::string SummaryText(const Summary& summary);

}  // namespace engram::output
