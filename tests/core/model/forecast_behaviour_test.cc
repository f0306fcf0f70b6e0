// What a default model forecasts, on simulated streams.
#include <gmock/gmock.h>

#include <limits>

#include "tests/core/model/streams.h"

namespace engram {
namespace {

Config WithHorizons(int last) {
  Config config;
  for (int horizon = 1; horizon <= last; ++horizon) config.horizons.push_back(horizon);
  return config;
}

TEST(Forecasts, ExistFromTheFirstPoint) {
  Feeder feeder;
  ASSERT_EQ(feeder.Next(7.5).forecasts.size(), 2);
  EXPECT_EQ(feeder.result.forecasts[1].horizon, 5);
  EXPECT_EQ(feeder.result.forecasts[1].value, 7.5);
  EXPECT_EQ(feeder.Next(8.0).forecasts[1].time, kMonday + 6 * feeder.interval);
}

TEST(Forecasts, ASawtoothIsRightAtEveryHorizon) {
  Feeder feeder(kMinute, WithHorizons(20));
  const auto sawtooth = [](Micros t) { return static_cast<double>(t / kMinute % 17) * 1.5; };
  feeder.Run(1500 * kMinute, sawtooth);
  EXPECT_THAT(feeder.Run(200 * kMinute, sawtooth).errors, ::testing::Each(::testing::Lt(0.2)));
}

TEST(Forecasts, WorkWithoutTimes) {
  Feeder feeder;
  for (int i = 0; i <= 1100; ++i) feeder.Send({.time = {}, .values = {i % 11 * 10.0}});
  EXPECT_EQ(feeder.result.forecasts[1].value, 50);
  EXPECT_FALSE(feeder.result.forecasts[1].time);
}

TEST(Forecasts, FollowATrendBeyondAllEarlierValues) {
  Feeder feeder(kHour);
  const auto trend = [](Micros t) { return Wave(t) + static_cast<double>(t - kMonday) / kHour; };
  feeder.Run(30 * kDay, trend, 1);
  const Stretch later = feeder.Run(60 * kDay, trend, 1);
  EXPECT_LT(later.errors[1], 3) << "the last value is off by 39";
  EXPECT_THAT(later.alerts, ::testing::IsEmpty());
}

TEST(Forecasts, OfARandomWalkAreNoWorseThanTheLastValue) {
  Feeder feeder;
  double walk = 0;
  feeder.Run(30 * kDay, [&](Micros /*time*/) { return walk += Noise(feeder.random); });
  for (const Accuracy& accuracy : feeder.model.Stats().accuracy) {
    EXPECT_EQ(accuracy.lifetime.BestNaiveRule(), NaiveRule::kLastValue);
    EXPECT_LT(accuracy.lifetime.RelativeError(), 1.02);
  }
}

TEST(Forecasts, IntervalsCoverWhatTheyClaim) {
  Config config;
  config.coverages = {0.99, 0.5};
  Feeder feeder(5 * kMinute, config);
  feeder.Run(7 * kDay, Daily, 3);
  EXPECT_NEAR(feeder.Run(21 * kDay, Daily, 3).coverage, 0.99, 0.005);
  const auto& intervals = feeder.result.forecasts[0].intervals;
  EXPECT_NEAR(intervals[0].upper - intervals[0].lower, 2 * 0.674 * 3, 1);
}

TEST(Forecasts, SurviveValuesThatAreNotFiniteOrAbsurd) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  for (const Micros first_at : {Micros{0}, 7 * kDay}) {
    Feeder clean;
    Feeder hurt;
    clean.Run(first_at, Daily, 2);
    hurt.Run(first_at, Daily, 2);
    for (const double value : {std::nan(""), 1e300, kInfinity, -kInfinity, -1e300, 1e300, 1e300}) {
      clean.Next(Daily(clean.now));
      for (const Forecast& forecast : hurt.Next(value).forecasts) {
        EXPECT_TRUE(std::isfinite(forecast.intervals[0].upper - forecast.intervals[0].lower));
      }
    }
    clean.Run(5 * kDay, Daily, 2);
    hurt.Run(5 * kDay, Daily, 2);
    EXPECT_LT(hurt.Run(3 * kDay, Daily, 2).errors[1],
              1.05 * clean.Run(3 * kDay, Daily, 2).errors[1])
        << first_at;
    EXPECT_LT(hurt.model.Stats().accuracy[0].recent.Wape(), 0.05) << first_at;
    EXPECT_TRUE(hurt.Next(Daily(hurt.now) + 60).alert) << first_at;
  }
}

TEST(Forecasts, AreNeverNegativeForASeriesThatNeverWas) {
  Feeder feeder;
  for (int i = 0; i < 3000; ++i) {
    const double value = std::max(Daily(feeder.now) - 100 + 10 * Noise(feeder.random), 0.0);
    for (const Forecast& forecast : feeder.Next(value).forecasts) {
      ASSERT_LE(0, forecast.intervals[0].lower);
      ASSERT_LE(forecast.intervals[0].lower, forecast.value);
      ASSERT_LE(forecast.value, forecast.intervals[0].upper);
    }
  }
}

TEST(Forecasts, OfMostlyZeroCountsAreZeroWithRoomForOne) {
  Feeder feeder;
  const auto counts = [&](Micros /*time*/) { return feeder.random.Below(8) == 0 ? 1.0 : 0.0; };
  feeder.Run(7 * kDay, counts);
  const Stretch later = feeder.Run(14 * kDay, counts);
  EXPECT_NEAR(later.errors[0], 1.0 / 8, 0.015);
  EXPECT_GT(later.coverage, 0.9);
  EXPECT_EQ(feeder.result.forecasts[0].value, 0);
  EXPECT_EQ(feeder.result.forecasts[0].intervals[0].upper, 1);
  EXPECT_THAT(later.alerts, ::testing::IsEmpty());
}

TEST(Forecasts, UseAnotherFieldThatLeads) {
  Config config;
  config.fields = {{"follower"}, {"leader"}};
  Feeder feeder(kMinute, config);
  double leader = 0;
  for (int i = 0; i < 3000; ++i) {
    const double follower = std::exchange(leader, Noise(feeder.random));
    feeder.Send({.time = {}, .values = {follower, leader}});
  }
  EXPECT_LT(feeder.model.Stats().accuracy[0].recent.Wape(), 0.3);
}

TEST(Forecasts, NameTheMomentsThatTheyWereRecalledFrom) {
  Feeder feeder(kHour);
  feeder.Run(20 * kDay + 9 * kHour, Daily, 0.5);
  const std::vector<Precedent> precedents = feeder.model.Precedents();
  ASSERT_EQ(precedents.size(), 10);
  for (const Precedent& precedent : precedents) {
    EXPECT_EQ(precedent.time.value() % kDay, 8 * kHour);
    EXPECT_GT(precedent.similarity, 0.9);
  }
}

TEST(Forecasts, ComeFromEveryAlgorithmAndPreset) {
  const auto error = [](const Config& config) {
    Feeder feeder(kHour, config);
    feeder.Run(25 * kDay, Daily, 1);
    return feeder.Run(5 * kDay, Daily, 1).errors[1];
  };
  for (const char* name : {"hybrid", "htm", "htm_ai", "tpl_la", "none"}) {
    Config config;
    config.algorithm = ParseAlgorithm(name).value();
    EXPECT_LT(error(config), 1.2) << name;
  }
  Config config;
  config.preset = "compact";
  EXPECT_LT(error(config), 1.2);
  config.preset = "paper-htm-ai";
  EXPECT_LT(error(config), 10) << "the last value is off by 39";
}

}  // namespace
}  // namespace engram
