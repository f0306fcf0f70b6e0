#include "proto/convert.h"

#include "gmock/gmock.h"
#include "proto/rules.h"
#include "proto/transport.h"

namespace engram {
namespace {

// Every member is set, to a value that takes as many bytes as any can.
Result LargestResult(const Config& config) {
  const std::string text(kMaxNameBytes, 'x');
  const bool category = config.fields[0].kind == FieldKind::kCategory;
  Result result;
  result.status = PointStatus::kLate;
  result.anomaly_score = result.raw_anomaly = 0.5;
  result.position = INT64_MAX;
  result.violation = true;
  for (const int horizon : config.horizons) {
    Forecast forecast = {horizon, -1, 1.5, {}, {}};
    if (category) forecast.categories.assign(5, {text, 0.2});
    if (!category) forecast.intervals.assign(config.coverages.size(), {0.9, 1, 2});
    result.forecasts.push_back(forecast);
  }
  const std::string blamed = category ? text : "";
  result.alert = Alert{-1, INT64_MAX, AlertReason::kUnfamiliarPattern, 0, 1, 2, 3, blamed, blamed};
  return result;
}

TEST(Convert, AResultComesBackTheSameAndWithinItsBound) {
  for (const FieldKind kind : {FieldKind::kNumber, FieldKind::kCategory}) {
    Config config;
    config.fields = {{std::string(kMaxNameBytes, 'f'), kind}};
    config.horizons = {1, 200, kMaxHorizon};
    config.coverages = {0.5, 0.9};
    const Result result = LargestResult(config);
    v1::BatchResult reply;
    v1::Result* message = reply.add_results();
    ToProto(result, config.fields, message);
    Result back;
    FromProto(*message, &back);
    EXPECT_EQ(back, result);
    EXPECT_LE(reply.ByteSizeLong(), MaxResultBytes(config, false));

    for (int i = 0; i < 16; ++i) ToProto(Precedent{-1, 0.5}, message->add_precedents());
    EXPECT_LE(reply.ByteSizeLong(), MaxResultBytes(config, true));
  }
}

TEST(Convert, EveryReasonFitsItsRoomInThatBound) {
  for (int reason = 0; reason < v1::AlertReason_MAX; ++reason) {
    EXPECT_LE(ReasonText(static_cast<AlertReason>(reason)).size(), 60);
  }
}

TEST(Convert, APointComesBackTheSameAtAnyTime) {
  for (const Micros time : {kEarliestTime, -kSecond, Micros{-1}, Micros{0}, kLatestTime}) {
    const Point point = {time, {1.5, std::string("rain")}, true, false};
    v1::Point message;
    ToProto(point, &message);
    Point back;
    ASSERT_TRUE(FromProto(message, 2, &back).ok());
    EXPECT_EQ(back.time, time);
    EXPECT_EQ(back.values, point.values);
    EXPECT_TRUE(back.new_sequence && !back.learn);
  }
}

TEST(Convert, AConfigComesBackTheSameAndMatchesItself) {
  Config wanted;
  wanted.algorithm = Algorithm::kTplLa;
  wanted.interval = 1'500'000;
  const Config config = Resolve(wanted).value();
  v1::Batch batch;
  v1::Config* message = batch.mutable_spec()->mutable_config();
  ToProto(config, message);
  EXPECT_EQ(FromProto(*message).value(), config);
  EXPECT_TRUE(CheckMatches(batch, config).ok());

  message->set_time_zone("Europe/Berlin");
  EXPECT_THAT(CheckMatches(batch, config).ToString(), testing::HasSubstr("UTC, not Europe/Berlin"));
}

TEST(Address, OnlyLiteralLoopbackAndLocalhostCountAsLoopback) {
  for (const char* text : {"127.0.0.1:1", "127.9.9.9:0", "[::1]:1", "localhost:1"}) {
    EXPECT_TRUE(Address::Parse(text).value().IsLoopback()) << text;
    EXPECT_EQ(Address::Parse(text)->ToString(), text);
  }
  for (const char* text : {"0.0.0.0:1", "[::]:1", "127.0.0.1.example:1", "localhost.example:1"}) {
    EXPECT_FALSE(Address::Parse(text).value().IsLoopback()) << text;
  }
  for (const char* text : {"", "1", ":1", "a:", "a:65536", "::1:1", "http://a:1", "[]:1"}) {
    EXPECT_FALSE(Address::Parse(text).ok()) << text;
  }
}

}  // namespace
}  // namespace engram
