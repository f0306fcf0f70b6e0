// Which points a model takes, judged by their times.
#include <limits>

#include "tests/core/model/streams.h"

namespace engram {
namespace {

using enum PointStatus;

Feeder AfterADay() {
  Feeder feeder;
  feeder.Run(kDay, Daily);
  return feeder;
}

TEST(Timeline, OnlyAnOkPointChangesTheModel) {
  Feeder feeder = AfterADay();
  const Micros latest = feeder.now - feeder.interval;
  const std::string before = feeder.model.Save();
  const std::vector<Forecast> standing = feeder.result.forecasts;
  EXPECT_EQ(feeder.SendAt(latest, Daily(latest)).status, kDuplicate);
  EXPECT_EQ(feeder.SendAt(latest - 1, 5.0).status, kLate);
  EXPECT_EQ(feeder.SendAt(feeder.now, std::numeric_limits<double>::infinity()).status, kMissing);
  EXPECT_EQ(feeder.SendAt(feeder.now, "").status, kMissing);
  EXPECT_EQ(feeder.result.forecasts, standing);
  EXPECT_EQ(feeder.model.Save(), before);
  EXPECT_EQ(feeder.SendAt(latest, 5.0).status, kOk);
}

TEST(Timeline, FollowsAStreamThatComesBackFromAWrongClock) {
  Feeder feeder = AfterADay();
  for (int i = 0; i < 50; ++i, feeder.now += feeder.interval) {
    ASSERT_EQ(feeder.SendAt(feeder.now + 400 * kDay, 1.0).status, kOk);
  }
  EXPECT_EQ(feeder.Next(2.0).status, kOk);
  EXPECT_EQ(feeder.model.Stats().last_time, feeder.now - feeder.interval);
  EXPECT_EQ(feeder.SendAt(kMonday + 401 * kDay, 1.0).status, kLate) << "a resend of the wrong ones";
  EXPECT_EQ(feeder.Next(3.0).status, kOk);
}

TEST(Timeline, FollowsAStreamWhoseFirstOrSecondTimeWasWrong) {
  for (const int right_points : {0, 1}) {
    Feeder feeder;
    feeder.Run(right_points * feeder.interval, Daily);
    feeder.SendAt(kMonday + 9000 * kDay, 1.0);
    feeder.Run(20 * feeder.interval, Daily);
    EXPECT_EQ(feeder.result.status, kOk);
    EXPECT_EQ(feeder.model.Stats().interval, feeder.interval);
  }
}

TEST(Timeline, ResendingOldPointsNeverRewinds) {
  Feeder feeder = AfterADay();
  feeder.now += 5 * kDay;
  feeder.Run(kHour, Daily);
  const ModelStats before = feeder.model.Stats();
  feeder.now = kMonday;
  feeder.Run(kDay, Daily);
  feeder.now += 5 * kDay;
  feeder.Run(kHour, Daily);
  EXPECT_EQ(feeder.model.Stats(), before);
}

TEST(Timeline, FindsARoundIntervalThroughJitterAndGaps) {
  Feeder feeder(15 * kSecond);
  for (int i = 0; i < 200; ++i) {
    feeder.now += feeder.interval * (i % 7 == 0 ? 3 : 1);
    feeder.SendAt(feeder.now + feeder.random.Below(200'000), 1.0);
  }
  EXPECT_EQ(feeder.model.Stats().interval, 15 * kSecond);
}

TEST(Timeline, KeepsAnIntervalThatTheUserGave) {
  Config config;
  config.interval = kMinute;
  Feeder feeder(kHour, config);
  EXPECT_EQ(feeder.Next(1.0).forecasts[1].time, kMonday + 5 * kMinute);
  feeder.Run(kWeek, Daily);
  EXPECT_EQ(feeder.model.Stats().interval, kMinute);
}

}  // namespace
}  // namespace engram
