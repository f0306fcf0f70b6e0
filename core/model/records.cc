#include "core/model/records.h"

#include <string>
#include <utility>
#include <vector>

#include "core/forecast/category_forecaster.h"

namespace engram {
namespace {

constexpr size_t kMostParameters = 1024;

// By name, so that a later release can add parameters and still read this.
void PersistParameters(Archive& archive, std::map<std::string, double>& parameters) {
  std::vector<std::pair<std::string, double>> entries(parameters.begin(), parameters.end());
  if (!archive.Length(entries, kMostParameters)) return;
  for (auto& [name, value] : entries) {
    archive.Text(name, kMaxNameBytes);
    archive(value);
  }
  if (archive.reading()) parameters = {entries.begin(), entries.end()};
}

void PersistTime(Archive& archive, std::optional<Micros>& time) {
  archive.Optional(time);
  archive.Require(IsValidTime(time.value_or(0)));
}

}  // namespace

void PersistRecord(Archive& archive, Config& config) {
  archive.Text(config.preset, kMaxNameBytes);
  archive.Optional(config.algorithm);
  archive.Length(config.fields, kMaxFields);
  for (Field& field : config.fields) {
    archive.Text(field.name, kMaxNameBytes);
    archive(field.kind);
  }
  archive.Growing(config.horizons, kMaxHorizons);
  archive.Growing(config.coverages, kMaxCoverages);
  archive.Text(config.time_zone, kMaxNameBytes);
  archive(config.interval);
  PersistParameters(archive, config.parameters);
}

void PersistRecord(Archive& archive, Settings& settings) {
  AlertSettings& alerts = settings.alerts;
  archive(settings.learning, alerts.sensitivity, alerts.direction, alerts.min_deviation);
}

void PersistRecord(Archive& archive, Forecast& forecast) {
  PersistTime(archive, forecast.time);
  archive(forecast.value);
  for (Interval& interval : forecast.intervals) archive(interval.lower, interval.upper);
  archive.Length(forecast.categories, kRankedCategories);
  for (RankedCategory& ranked : forecast.categories) {
    archive.Text(ranked.category, kMaxNameBytes);
    archive(ranked.probability);
  }
}

void PersistRecord(Archive& archive, Alert& alert) {
  PersistTime(archive, alert.time);
  archive(alert.index, alert.reason, alert.field, alert.score, alert.value, alert.expected);
  archive.Text(alert.category, kMaxNameBytes);
  archive.Text(alert.expected_category, kMaxNameBytes);
  archive.Require(alert.reason <= AlertReason::kUnexpectedCategory);
}

}  // namespace engram
