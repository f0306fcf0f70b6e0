#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/time/clock.h"
#include "server/metrics/families.h"

namespace engram {
namespace {

// With the cap on models, these bound the size of a scrape.
constexpr size_t kMaxExportedHorizons = 4;
constexpr size_t kMaxExportedLabelBytes = 1024;

// How long an alert wins a place for a model that is past the cap.
constexpr Micros kAlertExportTime = 15 * kMinute;

// A Prometheus series that has ended keeps its model for weeks, but soon gives up its place here.
constexpr Micros kEndedSeriesTime = kHour;
constexpr int kEndedSeriesIntervals = 10;

// Leaves a scrape a tenth of a busy core, which is still well inside Prometheus's timeout.
constexpr int kScrapeNiceness = 10;

// A sample with this value is left out.
constexpr double kNoSample = std::numeric_limits<double>::quiet_NaN();

constexpr std::string_view kSeriesNameLabel = "__name__";

// Prometheus refuses a whole scrape over one bad label name, and gives some names a meaning.
std::string ExportedLabelName(std::string name) {
  if (name == kSeriesNameLabel) return "metric";
  std::ranges::replace_if(
      name, [](char c) { return !absl::ascii_isalnum(c); }, '_');
  const bool taken = name == "model" || name == "metric" || name == "horizon" || name == "le" ||
                     name == "quantile";
  return taken || name.starts_with("__") || absl::ascii_isdigit(name[0]) ? "label_" + name : name;
}

MetricLabels ExportedLabels(std::string_view model, const Labels& labels) {
  MetricLabels exported = {{"model", std::string(model)}};
  size_t bytes = 0;
  for (const auto& [given_name, value] : labels) {
    std::string name = ExportedLabelName(given_name);
    const bool repeated =
        std::ranges::find(exported, name, &prometheus::ClientMetric::Label::name) != exported.end();
    if (repeated || bytes + name.size() + value.size() > kMaxExportedLabelBytes) continue;
    bytes += name.size() + value.size();
    exported.push_back({std::move(name), value});
  }
  return exported;
}

bool IsEndedSeries(const ModelSummary& model, Micros now) {
  const Micros idle = now - model.active_time;
  return idle > kEndedSeriesTime && idle / kEndedSeriesIntervals > model.stats.interval &&
         std::ranges::any_of(*model.labels,
                             [](const auto& label) { return label.first == kSeriesNameLabel; });
}

struct ExportedModel {
  MetricLabels labels;
  ModelSummary summary;
  double peak_score = 0;
};

// The first models in the runtime's order, so that the same ones appear in every scrape, then
// others that have just alerted, so that the cap silences no alert.
std::vector<ExportedModel> ChooseModels(const Monitor& monitor, int max_models, int* left_out) {
  const Micros now = absl::ToUnixMicros(absl::Now());
  int places = max_models;
  int alert_places = max_models / 10 + (max_models % 10 != 0);
  std::vector<ExportedModel> chosen;
  monitor.ForEachModel([&](std::string_view name, const ModelSummary& model) {
    if (IsEndedSeries(model, now)) return;
    if (places > 0) {
      --places;
    } else if (alert_places > 0 && now - model.alert_time < kAlertExportTime) {
      --alert_places;
    } else {
      ++*left_out;
      return;
    }
    chosen.push_back({ExportedLabels(name, *model.labels), model, model.PeakScore(now)});
  });
  return chosen;
}

double SecondsOrNoSample(Micros time) {
  return time == 0 ? kNoSample : static_cast<double>(time) / kSecond;
}

struct ModelMetric {
  const char* name;
  const char* help;
  double (*read)(const ExportedModel& model);
  prometheus::MetricType type = prometheus::MetricType::Gauge;
};

constexpr ModelMetric kModelMetrics[] = {
    {"engram_model_value", "The latest value. For a counter, its rate per second.",
     [](const ExportedModel& m) { return m.summary.value; }},
    {"engram_model_expected", "What had been forecast for the latest value.",
     [](const ExportedModel& m) { return m.summary.expected; }},
    {"engram_model_expected_lower", "The lower end of the interval forecast for the latest value.",
     [](const ExportedModel& m) { return m.summary.lower; }},
    {"engram_model_expected_upper", "The upper end of the interval forecast for the latest value.",
     [](const ExportedModel& m) { return m.summary.upper; }},
    {"engram_model_anomaly_score",
     "The highest anomaly score of the last two to three minutes, or the latest if that is higher.",
     [](const ExportedModel& m) { return m.peak_score; }},
    {"engram_model_raw_anomaly", "The share of active columns that were not predicted, of late.",
     [](const ExportedModel& m) { return m.summary.stats.mean_raw_anomaly; }},
    {"engram_model_warming_up", "1 while the model is too young to raise alerts.",
     [](const ExportedModel& m) -> double { return m.summary.stats.warming_up; }},
    {"engram_model_points_total", "Points with the status ok.",
     [](const ExportedModel& m) -> double { return m.summary.stats.points; },
     prometheus::MetricType::Counter},
    {"engram_model_alerts_total", "Alerts raised, one for each incident.",
     [](const ExportedModel& m) -> double { return m.summary.stats.alerts; },
     prometheus::MetricType::Counter},
    {"engram_model_last_alert_timestamp_seconds", "When it last alerted, by the server's clock.",
     [](const ExportedModel& m) { return SecondsOrNoSample(m.summary.alert_time); }},
    {"engram_model_last_received_timestamp_seconds",
     "When it last took a point, by the server's clock.",
     [](const ExportedModel& m) { return SecondsOrNoSample(m.summary.active_time); }},
    {"engram_model_last_point_timestamp_seconds", "The time that the latest point carried.",
     [](const ExportedModel& m) {
       return SecondsOrNoSample(m.summary.stats.last_time.value_or(0));
     }},
    {"engram_model_interval_seconds", "The sampling interval.",
     [](const ExportedModel& m) { return SecondsOrNoSample(m.summary.stats.interval); }},
};

struct HorizonMetric {
  const char* name;
  const char* help;
  double (*read)(const Forecast& forecast, const ErrorSums& recent);
};

// Only a forecast of a number has intervals, and the last is the widest.
constexpr HorizonMetric kHorizonMetrics[] = {
    {"engram_model_forecast", "The median forecast for `horizon` intervals after the latest point.",
     [](const Forecast& f, const ErrorSums&) { return f.intervals.empty() ? kNoSample : f.value; }},
    {"engram_model_forecast_lower", "The lower end of that forecast's widest interval.",
     [](const Forecast& f, const ErrorSums&) {
       return f.intervals.empty() ? kNoSample : f.intervals.back().lower;
     }},
    {"engram_model_forecast_upper", "The upper end of that forecast's widest interval.",
     [](const Forecast& f, const ErrorSums&) {
       return f.intervals.empty() ? kNoSample : f.intervals.back().upper;
     }},
    {"engram_model_wape", "Absolute error over absolute value, in about the last 1,000 forecasts.",
     [](const Forecast&, const ErrorSums& recent) { return recent.Wape(); }},
    {"engram_model_relative_error", "That error over the best naive rule's. Below 1 is better.",
     [](const Forecast&, const ErrorSums& recent) { return recent.RelativeError(); }},
    {"engram_model_coverage", "The share of those values that fell inside the widest interval.",
     [](const Forecast&, const ErrorSums& recent) { return recent.Coverage(); }},
};

prometheus::MetricFamily ModelFamily(const ModelMetric& metric,
                                     const std::vector<ExportedModel>& models) {
  prometheus::MetricFamily family{metric.name, metric.help, metric.type, {}};
  for (const ExportedModel& model : models) {
    const double value = metric.read(model);
    if (!std::isnan(value)) family.metric.push_back(MetricSample(value, model.labels));
  }
  return family;
}

prometheus::MetricFamily ModelFamily(const HorizonMetric& metric,
                                     const std::vector<ExportedModel>& models) {
  prometheus::MetricFamily family{metric.name, metric.help, prometheus::MetricType::Gauge, {}};
  for (const ExportedModel& model : models) {
    const auto& forecasts = model.summary.forecasts;
    const auto& accuracy = model.summary.stats.accuracy;
    const size_t horizons = std::min(forecasts.size(), accuracy.size());
    for (size_t i = 0; i < horizons; ++i) {
      // The shortest horizons, and the longest.
      if (i + 1 >= kMaxExportedHorizons) i = horizons - 1;
      const double value = metric.read(forecasts[i], accuracy[i].recent);
      if (std::isnan(value)) continue;
      family.metric.push_back(MetricSample(value, model.labels));
      family.metric.back().label.push_back({"horizon", std::to_string(forecasts[i].horizon)});
    }
  }
  return family;
}

}  // namespace

void CollectModelFamilies(const Monitor& monitor, int max_models,
                          absl::FunctionRef<void(const Families&)> write) {
  int left_out = 0;
  const std::vector<ExportedModel> models = ChooseModels(monitor, max_models, &left_out);
  Families one = {{"engram_unexported_models",
                   "Models with no series of their own, because of --metrics-max-models.",
                   prometheus::MetricType::Gauge,
                   {MetricSample(left_out)}}};
  write(one);
  const auto write_each = [&](const auto& metrics) {
    for (const auto& metric : metrics) {
      one[0] = ModelFamily(metric, models);
      write(one);
    }
  };
  // This is most of a scrape's work, and it takes no lock, so it can give way to requests. It has a
  // thread of its own because a thread cannot take its priority back.
  std::thread([&] {
    setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + kScrapeNiceness);
    write_each(kModelMetrics);
    write_each(kHorizonMetrics);
  }).join();
}

}  // namespace engram
