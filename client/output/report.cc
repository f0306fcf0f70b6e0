#include "client/output/report.h"

#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/files/text.h"
#include "client/output/format.h"
#include "web/assets.h"

namespace engram::output {
namespace {

constexpr std::string_view kReportScript =
#include "client/output/report.js.inc"
    ;

constexpr std::string_view kReportHead = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>Engram backtest</title>
<style>
main { display: grid; gap: 14px; max-width: 1280px; margin: 0 auto; padding: 22px 20px 40px; }
main > * { min-width: 0; }
.bar { display: flex; flex-wrap: wrap; align-items: center; gap: 8px 14px; margin-bottom: 8px; }
.bar > :first-child { margin-right: auto; }
.scroll { overflow-x: auto; }
.better { color: var(--good); }
.worse { color: var(--alert); }
p { margin: 4px 0 0; }
)";

double Seconds(Micros time) { return static_cast<double>(time) / kSecond; }

std::string JsonText(std::string_view text) {
  std::string json;
  AppendJsonText(files::Printable(text), &json);
  return json;
}

std::string JsonNumber(double value) { return std::isfinite(value) ? Exact(value) : "null"; }

// Forecasts are for drawing, and their last digits would double the size of the page.
std::string JsonForecast(double value) {
  return std::isfinite(value) ? absl::StrFormat("%.8g", value) : "null";
}

template <typename Items, typename Spell>
std::string JsonList(const Items& items, Spell spell) {
  std::string json = "[";
  for (const auto& item : items) json.append(json.size() > 1 ? "," : "").append(spell(item));
  return json + "]";
}

std::string JsonGrid(const Grid& grid) {
  return JsonList(grid, [](const auto& row) { return JsonList(row, JsonText); });
}

std::string JsonAlert(double time, const Alert& alert, const Config& config) {
  auto [value, expected] = AlertValues(alert, JsonNumber);
  if (!alert.category.empty()) {
    value = JsonText(value);
    expected = JsonText(expected);
  }
  std::string reason(ReasonText(alert.reason));
  if (config.fields.size() > 1) reason = config.fields.at(alert.field).name + ": " + reason;
  return absl::StrFormat(R"({"time":%s,"reason":%s,"value":%s,"expected":%s,"score":%s})",
                         JsonNumber(time), JsonText(reason), value, expected,
                         JsonNumber(alert.score));
}

}  // namespace

void Report::Add(const files::Row& row, const Result& result) {
  if (row.series >= std::ssize(rows_)) rows_.resize(row.series + 1);
  const auto number = static_cast<double>(++rows_[row.series]);
  if (result.status == PointStatus::kLate || result.status == PointStatus::kDuplicate) return;

  const auto* value = std::get_if<double>(row.point.values.data());
  Entry entry = {row.series,
                 row.point.time ? Seconds(*row.point.time) : number,
                 value != nullptr ? *value : NAN,
                 result.anomaly_score,
                 {}};
  entry.bands.fill({NAN, NAN, NAN, NAN});
  for (size_t i = 0; i < kHorizons && result.status == PointStatus::kOk; ++i) {
    const Forecast& forecast = i == 0 ? result.forecasts.front() : result.forecasts.back();
    if (forecast.intervals.empty() || (row.point.time && !forecast.time)) continue;
    entry.bands[i] = {row.point.time ? Seconds(*forecast.time) : number + forecast.horizon,
                      forecast.value, forecast.intervals.back().lower,
                      forecast.intervals.back().upper};
  }
  entries_.push_back(entry);
  if (result.alert) alerts_.push_back({row.series, entry.time, *result.alert});
  if (alerts_.size() > kMaxRows) alerts_.pop_front();
  if (entries_.size() > kMaxRows) {
    entries_.pop_front();
    truncated_ = true;
  }
}

void Report::AppendChart(std::span<const Entry* const> entries, const Config& config,
                         std::string* json) {
  absl::StrAppend(json, R"("times":)",
                  JsonList(entries, [](auto* e) { return JsonNumber(e->time); }), R"(,"values":)",
                  JsonList(entries, [](auto* e) { return JsonNumber(e->value); }), R"(,"scores":)",
                  JsonList(entries, [](auto* e) { return absl::StrFormat("%.3g", e->score); }),
                  R"(,"forecasts":[)");
  const bool numbers = config.fields[0].kind == FieldKind::kNumber;
  for (size_t i = 0; numbers && i < std::min(kHorizons, config.horizons.size()); ++i) {
    std::vector<Band> bands;
    for (const Entry* entry : entries) {
      if (!std::isnan(entry->bands[i].time)) bands.push_back(entry->bands[i]);
    }
    const auto list = [&](double Band::*member, std::string (*spell)(double)) {
      return JsonList(bands, [&](const Band& band) { return spell(band.*member); });
    };
    absl::StrAppendFormat(
        json, R"(%s{"horizon":%d,"coverage":%g,"times":%s,"values":%s,"lower":%s,"upper":%s})",
        i == 0 ? "" : ",", i == 0 ? config.horizons.front() : config.horizons.back(),
        config.coverages.back(), list(&Band::time, JsonNumber), list(&Band::value, JsonForecast),
        list(&Band::lower, JsonForecast), list(&Band::upper, JsonForecast));
  }
  *json += "]";
}

std::string Report::Json(const Summary& summary, const std::string& value_name) const {
  std::vector<std::vector<const Entry*>> entries(summary.series.size());
  for (const Entry& entry : entries_) entries[entry.series].push_back(&entry);
  std::vector<std::vector<const MarkedAlert*>> alerts(summary.series.size());
  for (const MarkedAlert& alert : alerts_) alerts[alert.series].push_back(&alert);

  const Config& config = summary.config;
  std::vector<std::string> notes = summary.notes;
  notes.push_back(StatusText(summary));
  if (truncated_) notes.push_back("The chart shows the latest " + Counted(kMaxRows, "row") + ".");
  notes.push_back(absl::StrCat("Model: preset ", config.preset, ", algorithm ",
                               std::string(AlgorithmName(*config.algorithm)), "."));
  std::string json = absl::StrFormat(
      R"({"title":%s,"extent":%s,"notes":%s,"name":%s,"timed":%s,"timeZone":%s,"series":[)",
      JsonText(summary.title), JsonText(ExtentText(summary)), JsonList(notes, JsonText),
      JsonText(value_name.empty() ? "value" : value_name), summary.first_time ? "true" : "false",
      JsonText(config.time_zone));
  for (size_t i = 0; i < summary.series.size(); ++i) {
    const SeriesSummary& series = summary.series[i];
    absl::StrAppendFormat(
        &json,
        R"(%s{"label":%s,"rows":%d,"alertCount":%d,"warmingUp":%s,"accuracy":%s,"alerts":%s,)",
        i == 0 ? "" : ",", JsonText(series.name), series.rows, series.alerts,
        series.stats.warming_up ? "true" : "false", JsonGrid(AccuracyGrid(config, series.stats)),
        JsonList(alerts[i], [&](auto* a) { return JsonAlert(a->time, a->alert, config); }));
    AppendChart(entries[i], config, &json);
    json += "}";
  }
  return json + "]}";
}

std::string Report::Html(const Summary& summary, const std::string& value_name) const {
  std::string html(kReportHead);
  html.append(web::Asset("uplot.css")).append(web::Asset("chart.css"));
  html += "</style>\n<main></main>\n<noscript>This report needs JavaScript.</noscript>\n";
  html += R"(<script id="data" type="application/json">)" + Json(summary, value_name);
  for (const auto script : {web::Asset("uplot.js"), web::Asset("chart.js"), kReportScript}) {
    html.append("</script>\n<script>\n").append(script);
  }
  return html + "</script>\n</html>\n";
}

}  // namespace engram::output
