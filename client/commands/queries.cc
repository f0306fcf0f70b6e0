// `engram forecast` and `engram alerts`.

#include "absl/strings/str_format.h"
#include "client/commands/commands.h"
#include "client/commands/io.h"
#include "client/commands/remote.h"
#include "client/output/format.h"
#include "client/output/summary.h"
#include "proto/convert.h"

namespace engram::commands {
namespace {

// A row for each horizon or, for a category, for each candidate at each horizon.
output::Grid ForecastGrid(const v1::ForecastResponse& response, NumberSpelling number) {
  output::Grid grid = {{"horizon", "timestamp", "forecast"}};
  for (const v1::Forecast& message : response.forecasts()) {
    const Forecast forecast = FromProto(message);
    std::vector<std::string> row = {std::to_string(forecast.horizon),
                                    output::TimeText(forecast.time)};
    for (const RankedCategory& candidate : forecast.categories) {
      if (grid.size() == 1) grid[0].emplace_back("probability");
      grid.push_back({row[0], row[1], candidate.category, number(candidate.probability)});
    }
    if (forecast.intervals.empty()) continue;
    row.push_back(number(forecast.value));
    for (const Interval& interval : forecast.intervals) {
      for (const char* bound : {"lower", "upper"}) {
        if (grid.size() == 1)
          grid[0].push_back(absl::StrFormat("%s%g", bound, 100 * interval.coverage));
      }
      row.insert(row.end(), {number(interval.lower), number(interval.upper)});
    }
    grid.push_back(std::move(row));
  }
  return grid;
}

output::Grid PrecedentGrid(const v1::ForecastResponse& response, NumberSpelling number) {
  output::Grid grid = {{"precedent", "similarity"}};
  for (const v1::Precedent& message : response.precedents()) {
    const Precedent precedent = FromProto(message);
    grid.push_back({output::TimeText(precedent.time), number(precedent.similarity)});
  }
  return grid;
}

}  // namespace

absl::Status RunForecast(const Options& options) {
  const absl::StatusOr<Client> client = ConnectTo(options.server);
  if (!client.ok()) return client.status();
  const auto response = client->Forecast(options.name, options.manage.precedents);
  if (!response.ok()) return response.status();
  if (response->forecasts().empty()) {
    PrintToStderr("The model has had no points yet.\n");
  } else if (response->warming_up()) {
    PrintToStderr("The model is still warming up.\n");
  }
  const ListFormat format = ChosenFormat(options.manage);
  if (format == ListFormat::kJson) return PrintJson(*response);
  absl::Status status = PrintGrid(ForecastGrid(*response, SpellingFor(format)), format);
  if (!status.ok() || !options.manage.precedents) return status;
  status = Print("\n");
  status.Update(PrintGrid(PrecedentGrid(*response, SpellingFor(format)), format));
  return status;
}

absl::Status RunAlerts(const Options& options) {
  const absl::StatusOr<Client> client = ConnectTo(options.server);
  if (!client.ok()) return client.status();
  const auto response = client->ListAlerts(options.name);
  if (!response.ok()) return response.status();
  const ListFormat format = ChosenFormat(options.manage);
  if (format == ListFormat::kJson) return PrintJson(*response);
  const NumberSpelling number = SpellingFor(format);
  output::Grid grid = {{"timestamp", "index", "field", "value", "expected", "score", "reason"}};
  for (const v1::Alert& message : response->alerts()) {
    const Alert alert = FromProto(message);
    const auto [value, expected] = output::AlertValues(alert, number);
    const auto reason = format == ListFormat::kTable ? ReasonText : ReasonName;
    grid.push_back({output::TimeText(alert.time), std::to_string(alert.index), message.field(),
                    value, expected, number(alert.score), std::string(reason(alert.reason))});
  }
  return PrintGrid(grid, format);
}

}  // namespace engram::commands
