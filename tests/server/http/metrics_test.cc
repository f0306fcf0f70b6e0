// What needs a monitor that lies about time. tests/e2e/test_metrics.py has the rest.
#include "server/metrics/metrics.h"

#include <gmock/gmock.h>

#include <map>

#include "absl/time/clock.h"

namespace engram {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class FakeMonitor : public Monitor {
 public:
  ModelSummary& Add(const std::string& name, Labels labels = {}) {
    ModelSummary& model = models_[name];
    model.labels = std::make_shared<Labels>(std::move(labels));
    model.active_time = now;
    return model;
  }

  Totals totals() const override { return {}; }
  absl::Status health() const override { return absl::OkStatus(); }
  void ForEachModel(Visitor visit) const override {
    for (const auto& [name, model] : models_) visit(name, model);
  }

  const Micros now = absl::ToUnixMicros(absl::Now());

 private:
  std::map<std::string, ModelSummary> models_;
};

TEST(Metrics, ARecentAlertWinsAPlacePastTheCap) {
  FakeMonitor monitor;
  monitor.Add("a");
  monitor.Add("b").alert_time = monitor.now - kHour;
  monitor.Add("c").alert_time = monitor.now - kMinute;
  monitor.Add("d").alert_time = monitor.now - kMinute;
  const std::string text = Metrics(monitor, {.max_models = 1}).Scrape();
  EXPECT_THAT(text, HasSubstr(R"(model="a")"));
  EXPECT_THAT(text, Not(HasSubstr(R"(model="b")")));
  EXPECT_THAT(text, HasSubstr(R"(engram_model_last_alert_timestamp_seconds{model="c"})"));
  EXPECT_THAT(text, HasSubstr("\nengram_unexported_models 2\n"));
  EXPECT_THAT(Metrics(monitor, {.max_models = 0}).Scrape(), Not(HasSubstr("model=")));
}

TEST(Metrics, AnEndedSeriesLeavesButASilentSensorStays) {
  FakeMonitor monitor;
  monitor.Add("ended", {{"__name__", "up"}}).active_time -= 2 * kHour;
  monitor.Add("silent").active_time -= kWeek;
  ModelSummary& daily = monitor.Add("daily", {{"__name__", "backups"}});
  daily.active_time -= 2 * kHour;
  daily.stats.interval = kDay;
  const std::string text = Metrics(monitor, {}).Scrape();
  EXPECT_THAT(text, Not(HasSubstr(R"(model="ended")")));
  EXPECT_THAT(text, HasSubstr(R"(model="silent")"));
  EXPECT_THAT(text, HasSubstr(R"(model="daily")"));
}

}  // namespace
}  // namespace engram
