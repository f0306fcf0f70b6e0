#include "client/output/summary.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "client/files/text.h"
#include "client/output/format.h"

namespace engram::output {
namespace {

constexpr size_t kListedFindings = 10;
constexpr size_t kListedHorizons = 8;
constexpr size_t kListedSeries = 12;

void Keep(Finding finding, std::deque<Finding>& latest) {
  if (latest.size() == kListedFindings) latest.pop_front();
  latest.push_back(std::move(finding));
}

std::string Verdict(const ErrorSums& sums) {
  const double ratio = sums.RelativeError();
  if (!std::isfinite(ratio)) return "-";
  if (std::abs(ratio - 1) < 0.005) return "the same";
  return absl::StrFormat("%.0f%% %s", 100 * std::abs(ratio - 1), ratio < 1 ? "better" : "worse");
}

// The sums of all series together. The interval is theirs if they agree on it.
ModelStats PooledStats(const Summary& summary) {
  ModelStats pooled = summary.series[0].stats;
  for (const SeriesSummary& series : std::span(summary.series).subspan(1)) {
    if (series.stats.interval != pooled.interval) pooled.interval = 0;
    pooled.warming_up = pooled.warming_up && series.stats.warming_up;
    for (size_t i = 0; i < std::min(pooled.accuracy.size(), series.stats.accuracy.size()); ++i) {
      pooled.accuracy[i].lifetime.Add(series.stats.accuracy[i].lifetime);
    }
  }
  return pooled;
}

std::string SeriesText(const Summary& summary) {
  std::vector<const SeriesSummary*> ranked;
  ranked.reserve(summary.series.size());
  for (const SeriesSummary& series : summary.series) ranked.push_back(&series);
  std::ranges::stable_sort(ranked, std::greater(), &SeriesSummary::alerts);
  ranked.resize(std::min(ranked.size(), kListedSeries));
  Grid grid = {{"Series", "Rows", "Alerts", absl::StrCat("Error at ", summary.config.horizons[0]),
                "Naive", "Against naive"}};
  for (const SeriesSummary* series : ranked) {
    const std::vector<Accuracy>& accuracy = series->stats.accuracy;
    const ErrorSums sums = accuracy.empty() ? ErrorSums() : accuracy[0].lifetime;
    grid.push_back({series->name, Grouped(series->rows), Grouped(series->alerts),
                    Percent(sums.Wape()), Percent(sums.NaiveWape()), Verdict(sums)});
  }
  const bool all = ranked.size() == summary.series.size();
  return absl::StrCat("\n", Grouped(std::ssize(summary.series)), " series",
                      all ? "" : "; those with the most alerts", "\n", Aligned(grid, "  "));
}

std::string FindingsText(const Summary& summary, const std::deque<Finding>& latest, int64_t count,
                         const std::string& noun) {
  Grid grid = {{summary.first_time ? "Time" : "Row", "Series", "Sequence", "Position", "Field",
                "Value", "Expected", "Reason"}};
  for (const Finding& finding : latest) {
    const Alert& alert = finding.alert;
    const auto [value, expected] = AlertValues(alert, Rounded);
    grid.push_back(
        {alert.time ? TimeText(alert.time) : std::to_string(finding.row),
         summary.series[finding.series].name, finding.sequence,
         finding.sequence.empty() ? "" : std::to_string(finding.position),
         summary.config.fields.size() > 1 ? summary.config.fields.at(alert.field).name : "", value,
         expected, std::string(ReasonText(alert.reason))});
  }
  for (auto column = std::ssize(grid[0]) - 1; column > 0; --column) {
    const auto empty = [&](const auto& row) { return row[column].empty(); };
    if (!std::all_of(grid.begin() + 1, grid.end(), empty)) continue;
    for (std::vector<std::string>& row : grid) row.erase(row.begin() + column);
  }
  const bool all = count == std::ssize(latest);
  return absl::StrCat("\n", Counted(count, noun), all ? "" : "; the latest", "\n",
                      Aligned(grid, "  "));
}

}  // namespace

void Summary::Add(const files::Row& row, const Result& result) {
  ++rows;
  ++statuses[static_cast<size_t>(result.status)];
  if (row.series >= std::ssize(series)) series.resize(row.series + 1);
  ++series[row.series].rows;
  if (const std::optional<Micros>& time = row.point.time) {
    first_time = std::min(*time, first_time.value_or(*time));
    last_time = std::max(*time, last_time.value_or(*time));
  }
  if (result.alert) {
    ++alerts;
    ++series[row.series].alerts;
    Keep({rows, row.series, row.sequence, result.position, *result.alert}, latest_alerts);
  }
  // While a model learns, everything new breaks the rules so far.
  if (result.violation && !(learning && row.point.learn)) {
    ++violations;
    Alert alert;
    alert.time = row.point.time;
    alert.reason = AlertReason::kUnexpectedCategory;
    alert.category = std::get<std::string>(row.point.values[0]);
    if (!row.point.new_sequence) alert.expected_category = series[row.series].next_category;
    Keep({rows, row.series, row.sequence, result.position, alert}, latest_violations);
  }
  if (!result.forecasts.empty() && result.forecasts[0].horizon == 1) {
    const std::vector<RankedCategory>& ranked = result.forecasts[0].categories;
    if (!ranked.empty()) series[row.series].next_category = ranked[0].category;
  }
}

ModelStats StatsSince(const ModelStats& before, ModelStats after) {
  for (size_t i = 0; i < std::min(before.accuracy.size(), after.accuracy.size()); ++i) {
    after.accuracy[i].lifetime.Add(before.accuracy[i].lifetime, -1);
  }
  return after;
}

Grid AccuracyGrid(const Config& config, const ModelStats& stats) {
  const bool categories = config.fields[0].kind == FieldKind::kCategory;
  Grid grid = {{"Horizon", categories ? "Misses" : "Error (WAPE)", "Naive", "Best naive rule",
                "Against naive",
                categories ? "Among ranked"
                           : absl::StrFormat("In %g%% band", 100 * config.coverages.back())}};
  const size_t count = stats.accuracy.size();
  const size_t listed = std::min(count, kListedHorizons);
  for (size_t i = 0; i < listed; ++i) {
    const Accuracy& accuracy = stats.accuracy[i == 0 ? 0 : i * (count - 1) / (listed - 1)];
    const ErrorSums& sums = accuracy.lifetime;
    std::string horizon = std::to_string(accuracy.horizon);
    if (stats.last_time && stats.interval > 0) {
      absl::StrAppend(&horizon, " (", DurationText(accuracy.horizon * stats.interval), ")");
    }
    grid.push_back({horizon, Percent(sums.Wape()), Percent(sums.NaiveWape()),
                    sums.count > 0 ? std::string(NaiveRuleText(sums.BestNaiveRule())) : "-",
                    Verdict(sums), Percent(sums.Coverage())});
  }
  return grid;
}

std::string ExtentText(const Summary& summary) {
  std::string text = Counted(summary.rows, "row");
  if (summary.first_time) {
    absl::StrAppend(&text, " from ", TimeText(summary.first_time), " to ",
                    TimeText(summary.last_time));
  }
  return text;
}

std::string StatusText(const Summary& summary) {
  constexpr std::array<const char*, kPointStatuses> kMeanings = {
      "", "missing a value", "late (before the model's latest time)", "duplicate"};
  std::vector<std::string> parts;
  for (size_t i = 1; i < kMeanings.size(); ++i) {
    if (summary.statuses[i] > 0) parts.push_back(Grouped(summary.statuses[i]) + " " + kMeanings[i]);
  }
  return parts.empty() ? "" : "Not learned: " + absl::StrJoin(parts, ", ") + ".";
}

std::array<std::string, 2> AlertValues(const Alert& alert, std::string (*number)(double)) {
  if (!alert.category.empty()) return {alert.category, alert.expected_category};
  return {number(alert.value), number(alert.expected)};
}

std::string SummaryText(const Summary& summary) {
  std::string text = absl::StrCat(files::Printable(summary.title), ": ", ExtentText(summary), "\n");
  for (const std::string& note : summary.notes) absl::StrAppend(&text, "  ", note, "\n");
  if (const std::string statuses = StatusText(summary); !statuses.empty()) {
    absl::StrAppend(&text, "  ", statuses, "\n");
  }
  if (summary.series.empty()) return text;

  const ModelStats stats = PooledStats(summary);
  absl::StrAppend(&text, "\nAccuracy\n", Aligned(AccuracyGrid(summary.config, stats), "  "));
  if (summary.series.size() > 1) text += SeriesText(summary);
  if (summary.violations > 0) {
    text += FindingsText(summary, summary.latest_violations, summary.violations, "violation");
  }
  if (summary.alerts > 0) {
    return text + FindingsText(summary, summary.latest_alerts, summary.alerts, "alert");
  }
  return text +
         (stats.warming_up ? "\nNo alerts: the model is still warming up\n" : "\nNo alerts\n");
}

}  // namespace engram::output
