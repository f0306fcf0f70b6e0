// When a default model alerts, and when it stays quiet, on simulated streams.
#include <gmock/gmock.h>

#include "tests/core/model/streams.h"

namespace engram {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::SizeIs;

auto AlertFor(AlertReason reason) { return ::testing::Field(&Alert::reason, reason); }

Feeder Trained(Micros interval = 5 * kMinute, const Config& config = {}) {
  Feeder feeder(interval, config);
  feeder.Run(14 * kDay, Daily, 2);
  return feeder;
}

TEST(Alerts, ADailyCycleStaysQuietForMonths) {
  for (const Micros interval : {10 * kMinute, kHour}) {
    for (const double noise : {0.0, 2.0, 20.0}) {
      Feeder feeder(interval);
      EXPECT_THAT(feeder.Run(100 * kDay, Daily, noise).alerts, IsEmpty())
          << interval << " " << noise;
    }
  }
}

TEST(Alerts, ASpikeAlertsAtOnceWithItsReasonAndExpectedValue) {
  Feeder feeder = Trained();
  const double usual = Daily(feeder.now);
  const Result result = feeder.Next(usual - 30);
  ASSERT_TRUE(result.alert);
  EXPECT_EQ(result.alert->reason, AlertReason::kBelowForecast);
  EXPECT_EQ(result.alert->value, usual - 30);
  EXPECT_NEAR(result.alert->expected, usual, 3);
  EXPECT_GE(result.anomaly_score, 0.5);
  EXPECT_THAT(feeder.Run(3 * kDay, Daily, 2).alerts, IsEmpty());
  EXPECT_THAT(feeder.model.alerts(), ElementsAre(*result.alert));
}

TEST(Alerts, AWeeklyPatternIsLearned) {
  const auto weekly = [](Micros t) { return (t - kMonday) % kWeek < 5 * kDay ? Wave(t) : 30.0; };
  Feeder feeder(30 * kMinute);
  feeder.Run(3 * kWeek, weekly, 2);
  const Stretch later = feeder.Run(6 * kWeek, weekly, 2);
  EXPECT_THAT(later.alerts, IsEmpty());
  EXPECT_LT(later.errors[1], 2.8);
  EXPECT_THAT(feeder.Run(kDay, Constant(30), 2).alerts, ::testing::Not(IsEmpty()))
      << "a dead Monday";
}

TEST(Alerts, ANightlyJobIsLearnedAndMissed) {
  const auto nightly = [](Micros t) { return t % kDay / (15 * kMinute) == 8 ? 200.0 : 20.0; };
  Feeder feeder;
  feeder.Run(5 * kDay, nightly, 1);
  EXPECT_THAT(feeder.Run(30 * kDay, nightly, 1).alerts, IsEmpty());
  EXPECT_THAT(feeder.Run(kDay, Constant(20), 1).alerts, SizeIs(1));
}

TEST(Alerts, APeriodThatIsNoCalendarOneIsLearned) {
  const auto bursts = [](Micros t) { return t / (5 * kMinute) % 137 < 9 ? 80.0 : 20.0; };
  Feeder feeder;
  feeder.Run(7 * kDay, bursts, 1);
  const Stretch later = feeder.Run(30 * kDay, bursts, 1);
  EXPECT_THAT(later.alerts, IsEmpty());
  EXPECT_LT(later.errors[1], 1.5);
}

TEST(Alerts, ASparseStreamFinishesWarmingUp) {
  Feeder feeder;
  for (; feeder.now < kMonday + 14 * kDay; feeder.now += feeder.interval) {
    const bool empty = feeder.random.Below(10) > 0;
    feeder.SendAt(feeder.now, empty ? NAN : Daily(feeder.now) + Noise(feeder.random));
  }
  EXPECT_FALSE(feeder.model.Stats().warming_up);
  EXPECT_THAT(feeder.model.alerts(), IsEmpty());
  EXPECT_TRUE(feeder.Next(1000.0).alert);
}

TEST(Alerts, AStuckSensorAlertsWithinAFewPointsAndThenSettles) {
  Feeder feeder;
  feeder.Run(7 * kDay, Constant(100), 2);
  EXPECT_THAT(feeder.Run(8 * feeder.interval, Constant(100.5)).alerts,
              ElementsAre(AlertFor(AlertReason::kStuck)));
  EXPECT_THAT(feeder.Run(7 * kDay, Constant(100.5)).alerts, IsEmpty());
  EXPECT_LT(feeder.result.anomaly_score, 0.05);
}

TEST(Alerts, ASensorThatSticksInADailyCycleIsOneAlert) {
  Feeder feeder = Trained();
  EXPECT_THAT(feeder.Run(7 * kDay, Constant(Daily(feeder.now))).alerts, SizeIs(1));
}

TEST(Alerts, PlainNoiseStaysQuietForMonths) {
  Feeder feeder;
  EXPECT_THAT(feeder.Run(70 * kDay, Constant(0), 1).alerts, IsEmpty());
}

TEST(Alerts, AfterAConstantHistoryOnlyARealChangeAlerts) {
  for (const double level : {1e-6, 100.0, 1e12}) {
    Feeder feeder;
    EXPECT_THAT(feeder.Run(3 * kDay, Constant(level)).alerts, IsEmpty());
    EXPECT_THAT(feeder.Run(kHour, Constant(level * 1.00001)).alerts, IsEmpty());
    EXPECT_THAT(feeder.Run(kDay, Constant(level)).alerts, IsEmpty());
    EXPECT_TRUE(feeder.Next(2 * level).alert) << level;
  }
}

TEST(Alerts, ALevelShiftIsOneAlertAndForecastsFollow) {
  for (const Micros interval : {5 * kMinute, kHour}) {
    for (const double shift : {-40.0, 100.0, 1e5}) {
      Feeder feeder = Trained(interval);
      const auto shifted = [&](Micros t) { return Wave(t) + shift; };
      EXPECT_THAT(feeder.Run(5 * kDay, shifted, 2).alerts, SizeIs(1)) << interval << " " << shift;
      const Stretch later = feeder.Run(14 * kDay, shifted, 2);
      EXPECT_THAT(later.alerts, IsEmpty()) << interval << " " << shift;
      EXPECT_LT(later.errors[1], 4 + shift / 2000) << interval << " " << shift;
    }
  }
}

TEST(Alerts, AnOutageCausesNoAlertAndNoLastingError) {
  for (const double noise : {0.0, 2.0}) {
    Feeder feeder;
    feeder.Run(14 * kDay, Daily, noise);
    feeder.now += 3 * kDay + 7 * kHour;
    EXPECT_THAT(feeder.Run(kDay, Daily, noise).alerts, IsEmpty());
    const Stretch later = feeder.Run(3 * kDay, Daily, noise);
    EXPECT_THAT(later.alerts, IsEmpty());
    EXPECT_LT(later.errors[1], noise + 0.1);
  }
}

TEST(Alerts, AChangeOfIntervalCausesNoAlertAndNoLastingError) {
  for (const auto& [before, after] :
       {std::pair(5 * kMinute, kHour), {kHour, 5 * kMinute}, {10 * kMinute, 15 * kMinute}}) {
    Feeder feeder = Trained(before);
    feeder.interval = after;
    EXPECT_THAT(feeder.Run(7 * kDay, Daily, 2).alerts, IsEmpty());
    EXPECT_EQ(feeder.model.Stats().interval, after);
    const Stretch later = feeder.Run(7 * kDay, Daily, 2);
    EXPECT_THAT(later.alerts, IsEmpty());
    EXPECT_LT(later.errors[1], 2.8) << before << " to " << after;
  }
}

TEST(Alerts, OneFarFutureTimeCausesNoAlertAndNoLastingError) {
  Feeder feeder = Trained();
  EXPECT_FALSE(feeder.SendAt(feeder.now + 36500 * kDay + 6 * kHour, Daily(feeder.now)).alert);
  const Stretch later = feeder.Run(2 * kDay, Daily, 2);
  EXPECT_THAT(later.alerts, IsEmpty());
  EXPECT_LT(later.errors[1], 2);
}

TEST(Alerts, ClockChangesCauseNoAlertWithATimeZone) {
  Config config;
  config.time_zone = "Europe/Berlin";
  absl::TimeZone berlin;
  ASSERT_TRUE(absl::LoadTimeZone(config.time_zone, &berlin));
  const auto office = [&](Micros t) {
    const int hour = berlin.At(absl::FromUnixMicros(t)).cs.hour();
    return hour >= 9 && hour < 17 ? 100.0 : 10.0;
  };
  for (const int days_to_start : {60, 270}) {  // A month before each change.
    Feeder feeder(15 * kMinute, config);
    feeder.now += days_to_start * kDay;
    feeder.Run(25 * kDay, office, 1);
    const Stretch around = feeder.Run(14 * kDay, office, 1);
    EXPECT_THAT(around.alerts, IsEmpty());
    EXPECT_LT(around.errors[1], 1.2);
  }
}

// Whether a trained model alerts on a spike of `height` under `settings`.
bool AlertsOn(double height, const AlertSettings& settings) {
  Feeder feeder = Trained(30 * kMinute);
  EXPECT_TRUE(feeder.model.Update({.alerts = settings}).ok());
  return feeder.Next(Daily(feeder.now) + height).alert ||
         !feeder.Run(kHour * 5, Daily, 2).alerts.empty();
}

TEST(AlertSettings, DirectionPicksTheSide) {
  EXPECT_TRUE(AlertsOn(60, {.direction = Direction::kUp}));
  EXPECT_FALSE(AlertsOn(-60, {.direction = Direction::kUp}));
  EXPECT_TRUE(AlertsOn(-60, {.direction = Direction::kDown}));
  EXPECT_FALSE(AlertsOn(60, {.direction = Direction::kDown}));
}

TEST(AlertSettings, SmallDeviationsCanBeIgnored) {
  EXPECT_TRUE(AlertsOn(60, {.min_deviation = 50}));
  EXPECT_FALSE(AlertsOn(60, {.min_deviation = 70}));
}

TEST(AlertSettings, SensitivityMovesTheThreshold) {
  EXPECT_FALSE(AlertsOn(15, {}));
  EXPECT_TRUE(AlertsOn(15, {.sensitivity = 1}));
  EXPECT_TRUE(AlertsOn(30, {}));
  EXPECT_FALSE(AlertsOn(30, {.sensitivity = 0}));
}

TEST(Alerts, TheFieldMostToBlameIsNamed) {
  Config config;
  config.fields = {{"requests"}, {"latency"}, {"mode", FieldKind::kCategory}};
  Feeder feeder(5 * kMinute, config);
  const auto send = [&](double extra_latency, const char* mode) {
    feeder.now += feeder.interval;
    return feeder
        .Send({.time = feeder.now,
               .values = {Daily(feeder.now) + Noise(feeder.random),
                          0.2 + 0.01 * Noise(feeder.random) + extra_latency, mode}})
        .alert;
  };
  for (int i = 0; i < 1000; ++i) ASSERT_FALSE(send(0, "live")) << i;
  EXPECT_EQ(send(0.3, "live").value().field, 1);
  for (int i = 0; i < 200; ++i) ASSERT_FALSE(send(0, "live")) << i;
  const Alert alert = send(0, "standby").value();
  EXPECT_EQ(alert.field, 2);
  EXPECT_EQ(alert.reason, AlertReason::kUnexpectedCategory);
  EXPECT_EQ(alert.category, "standby");
  EXPECT_EQ(alert.expected_category, "live");
}

TEST(Alerts, ANewModelScoresItsFirstPointsLow) {
  Feeder feeder;
  for (int i = 0; i < 100; ++i) {
    const Result& result = feeder.Next(Daily(feeder.now) + 5 * Noise(feeder.random));
    EXPECT_TRUE(result.warming_up);
    EXPECT_LT(result.anomaly_score, 0.5) << i;
  }
  EXPECT_FALSE(feeder.Next(Daily(feeder.now)).warming_up);
}

}  // namespace
}  // namespace engram
