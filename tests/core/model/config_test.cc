// Configs, settings and points that a model refuses, and what it says.
#include <gmock/gmock.h>

#include "tests/core/model/streams.h"

namespace engram {
namespace {

using ::testing::HasSubstr;

std::string Refusal(const std::function<void(Config&)>& change) {
  Config config;
  change(config);
  const absl::Status status = Model::Create(config, absl::LoadTimeZone).status();
  EXPECT_EQ(status.code(), absl::StatusCode::kInvalidArgument);
  return std::string(status.message());
}

TEST(Config, ResolvingFillsInEverythingOnce) {
  Config config;
  config.horizons = {5, 1, 5};
  config.parameters["episodes.steps"] = 100;
  const Config resolved = Resolve(config).value();
  EXPECT_EQ(resolved.algorithm, Algorithm::kHybrid);
  EXPECT_THAT(resolved.horizons, ::testing::ElementsAre(1, 5));
  EXPECT_EQ(resolved.parameters.at("episodes.steps"), 100);
  EXPECT_EQ(resolved.parameters.at("pooler.columns"), 512);
  EXPECT_EQ(Resolve(resolved).value(), resolved);
}

TEST(Config, AWrongOneSaysWhatToChange) {
  EXPECT_THAT(Refusal([](Config& c) { c.preset = "huge"; }), HasSubstr("default, compact"));
  EXPECT_THAT(Refusal([](Config& c) { c.horizons = {0}; }), HasSubstr("from 1 to 1440"));
  EXPECT_THAT(Refusal([](Config& c) { c.coverages = {90}; }), HasSubstr("0.9 for 90%"));
  EXPECT_THAT(Refusal([](Config& c) { c.fields = {{"a"}, {"a"}}; }), HasSubstr("same name"));
  EXPECT_THAT(Refusal([](Config& c) { c.time_zone = "Mars/Olympus"; }), HasSubstr("unknown"));
  EXPECT_THAT(Refusal([](Config& c) { c.time_zone = "../zone"; }), HasSubstr("IANA"));
  EXPECT_THAT(Refusal([](Config& c) { c.parameters["colums"] = 1; }), HasSubstr("colums"));
  EXPECT_THAT(Refusal([](Config& c) { c.parameters["episodes.steps"] = 40.5; }),
              HasSubstr("whole number from 32"));
  EXPECT_THAT(Refusal([](Config& c) {
                c.preset = "paper-htm-ai";
                c.parameters["temporal_memory.segments"] = 4e6;
              }),
              HasSubstr("limit is 256 MiB"));
}

TEST(Config, WrongSettingsChangeNothing) {
  Feeder feeder;
  EXPECT_FALSE(feeder.model.Update({.learning = false, .alerts = {.sensitivity = 2}}).ok());
  EXPECT_FALSE(feeder.model.Update({.learning = false, .alerts = {.min_deviation = NAN}}).ok());
  EXPECT_EQ(feeder.model.settings(), Settings{});
}

TEST(Config, APointMustFitTheFields) {
  const auto refusal = [](const Config& config, const Point& point) {
    return std::string(Feeder(kMinute, config).model.Check(point).message());
  };
  EXPECT_THAT(refusal({}, {.time = {}, .values = {1.0, 2.0}}), HasSubstr("2 values"));
  EXPECT_THAT(refusal({}, {.time = {}, .values = {"high"}}), HasSubstr("takes numbers"));
  EXPECT_THAT(refusal({}, {.time = kLatestTime + 1, .values = {1.0}}), HasSubstr("9999"));
  EXPECT_THAT(refusal(CategoryConfig(), {.time = {}, .values = {1.0}}),
              HasSubstr("takes categories"));
  EXPECT_THAT(refusal(CategoryConfig(), {.time = {}, .values = {"\xff"}}), HasSubstr("UTF-8"));
}

}  // namespace
}  // namespace engram
