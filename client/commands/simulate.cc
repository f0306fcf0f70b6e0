// `engram simulate`: prints a simulated feed as CSV.

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "client/commands/commands.h"
#include "client/commands/feed.h"
#include "client/commands/io.h"
#include "client/output/format.h"

namespace engram::commands {
namespace {

void AppendReadings(const SimulateOptions& options, Micros time, std::string* text) {
  for (int sensor = 0; sensor < options.sensors; ++sensor) {
    const Reading reading = Feed(options, sensor).At(time);
    output::AppendTime(time, text);
    if (options.sensors > 1) absl::StrAppend(text, ",sensor-", sensor + 1);
    absl::StrAppend(text, ",", static_cast<int64_t>(reading.value));
    if (options.labels) text->append(",").append(reading.incident);
    text->push_back('\n');
  }
}

}  // namespace

absl::Status RunSimulate(const Options& all_options) {
  const SimulateOptions& options = all_options.simulate;
  const absl::Time began = absl::Now();
  const Micros now = absl::ToUnixMicros(began);
  const Micros room = options.live ? now - kEarliestTime : kLatestTime - options.start;
  if (options.rows > room / options.interval) {
    return absl::InvalidArgumentError("the feed would leave the years 1 to 9999; lower --rows");
  }
  Micros time = options.start;
  if (options.live) time = (now / options.interval - options.rows + 1) * options.interval;

  std::string text = absl::StrCat("timestamp", options.sensors > 1 ? ",sensor" : "", ",value",
                                  options.labels ? ",incident\n" : "\n");
  const bool endless = options.endless || options.live;
  for (int64_t row = 0; (endless || row < options.rows) && IsValidTime(time); ++row) {
    absl::Time due = absl::InfinitePast();
    if (options.live) due = absl::FromUnixMicros(time);
    if (options.rate > 0) due = began + absl::Seconds(static_cast<double>(row) / options.rate);
    const bool early = due != absl::InfinitePast() && due > absl::Now();
    if (early || text.size() >= kPrintBytes) {
      if (absl::Status status = Print(text); !status.ok()) return status;
      text.clear();
      absl::SleepFor(due - absl::Now());
    }
    AppendReadings(options, time, &text);
    time += options.interval;
  }
  return Print(text);
}

}  // namespace engram::commands
