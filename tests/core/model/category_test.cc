// Sequences of categories: forecasts, and the TPL_LA paper's warehouse of rules.
#include <gmock/gmock.h>

#include "tests/core/model/streams.h"

namespace engram {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

// Sends each letter as a point of one sequence, and returns the positions of the violations.
std::vector<int64_t> Violations(Feeder& feeder, const std::string& letters) {
  std::vector<int64_t> positions;
  for (size_t i = 0; i < letters.size(); ++i) {
    feeder.Send({.time = {}, .values = {letters.substr(i, 1)}, .new_sequence = i == 0});
    if (feeder.result.violation) positions.push_back(feeder.result.position);
  }
  return positions;
}

TEST(Categories, ARandomSequenceIsPredictedTheSecondTimeWithNoReset) {
  for (const uint32_t alphabet : {4, 10, 100}) {
    Feeder feeder(kMinute, CategoryConfig(Algorithm::kTplLa));
    std::vector<std::string> symbols(300);
    for (std::string& symbol : symbols) symbol = std::to_string(feeder.random.Below(alphabet));
    for (const std::string& symbol : symbols) feeder.Next(symbol);
    int right = 0;
    for (const std::string& symbol : symbols) {
      right += feeder.result.forecasts[0].categories[0].category == symbol ? 1 : 0;
      feeder.Next(symbol);
    }
    EXPECT_GE(right, 285) << alphabet;
  }
}

TEST(Categories, EveryAlgorithmLearnsACycleAtEachHorizon) {
  for (const char* name : {"hybrid", "htm", "htm_ai", "tpl_la", "none"}) {
    Feeder feeder(kMinute, CategoryConfig(ParseAlgorithm(name).value()));
    for (int i = 0; i <= 700; ++i) feeder.Next(std::string(1, "abcdefg"[i % 7]));
    EXPECT_EQ(feeder.result.forecasts[0].categories[0].category, "b") << name;
    EXPECT_EQ(feeder.result.forecasts[1].categories[0].category, "f") << name;
    EXPECT_GT(feeder.result.forecasts[1].categories[0].probability, 0.8) << name;
    EXPECT_TRUE(feeder.Next("e").alert) << name;
  }
}

TEST(Categories, RulesLearnedOnceGiveThePositionOfEachViolation) {
  for (const char* preset : {"default", "paper-tpl-la"}) {
    Config config = CategoryConfig(Algorithm::kTplLa);
    config.preset = preset;
    Feeder feeder(kMinute, config);
    for (const char* rule : {"ABCDEF", "XBCYZ", "MNOP"}) Violations(feeder, rule);
    ASSERT_TRUE(feeder.model.Update({.learning = false, .alerts = {}}).ok());
    for (int round = 0; round < 2; ++round) {
      EXPECT_THAT(Violations(feeder, "ABCDEF"), IsEmpty()) << preset;
      EXPECT_THAT(Violations(feeder, "XBCYZ"), IsEmpty()) << preset;
      EXPECT_THAT(Violations(feeder, "ABCYZ"), ElementsAre(4)) << preset;
      EXPECT_THAT(Violations(feeder, "ABDEF"), ElementsAre(3)) << preset;
      EXPECT_THAT(Violations(feeder, "MNO?"), ElementsAre(4)) << preset;
    }
  }
}

TEST(Categories, TheStalestMakesRoomForANewOne) {
  Feeder feeder(kMinute, CategoryConfig());
  for (int i = 0; i < kMaxCategories + 500; ++i) feeder.Next(std::to_string(i));
  for (int i = 0; i <= 100; ++i) feeder.Next(i % 2 == 0 ? "tick" : "tock");
  EXPECT_EQ(feeder.result.forecasts[0].categories[0].category, "tock");
  EXPECT_LT(feeder.model.MemoryBytes(), size_t{2} << 20);
}

}  // namespace
}  // namespace engram
