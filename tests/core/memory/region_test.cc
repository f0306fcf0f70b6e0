#include "core/memory/region.h"

#include <string>
#include <string_view>
#include <vector>

#include "core/encoding/encoders.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/core/memory/memory_testing.h"

namespace engram::memory_testing {
namespace {

constexpr int kRegionInputs = 200;

Sdr Symbol(uint64_t symbol) {
  Sdr input;
  EncodeCategory(symbol, {.bits = kRegionInputs, .active = 20}, input);
  return input;
}

// Plays `text` as a sequence of its own, and returns the letters that came as a surprise.
std::string Surprises(Region& region, std::string_view text, bool learn) {
  std::string surprises;
  region.Reset();
  for (const char letter : text) {
    region.Step(Symbol(letter), learn);
    if (region.memory().raw_anomaly() > 0.5) surprises += letter;
  }
  return surprises;
}

// Small enough that damage often hits a count or an index, with every option on.
RegionConfig TinyRegion() {
  RegionConfig config = CompactRegion();
  config.pooler = {.columns = 20,
                   .active_columns = 5,
                   .inhibition_radius = 6,
                   .learning = true,
                   .boost_strength = 1};
  config.temporal_memory.cells_per_column = 3;
  config.temporal_memory.segments = 40;
  config.temporal_memory.mistake_decrement = 0.01;
  return config;
}

std::vector<RegionConfig> AllRegions() {
  return {DefaultRegion(),    CompactRegion(),  PaperHtmAiRegion(),
          PaperTplLaRegion(), StandardRegion(), TinyRegion()};
}

void Exercise(Region& region, int steps, uint64_t seed) {
  Random random(seed);
  for (int i = 0; i < steps; ++i) region.Step(Symbol(i % 3 == 0 ? random.Next() : i % 12), true);
}

TEST(Region, PresetsAreValidAndWithinTheirRanges) {
  for (RegionConfig config : AllRegions()) {
    EXPECT_TRUE(config.Validate().ok());
    const auto check = [](const char* name, auto& member, double least, double most) {
      EXPECT_TRUE(member >= least && member <= most) << name;
    };
    config.pooler.ForEachParameter(check);
    config.temporal_memory.ForEachParameter(check);
  }
}

TEST(Region, AConfigThatCannotWorkNamesWhatToChange) {
  const auto message = [](const RegionConfig& c) { return std::string(c.Validate().message()); };
  using ::testing::HasSubstr;
  EXPECT_THAT(message({{.columns = 16, .active_columns = 17}, {}}), HasSubstr("active_columns"));
  EXPECT_THAT(message({{.boost_strength = 1}, {}}), HasSubstr("pooler.learning"));
  EXPECT_THAT(message({{}, {.new_synapses = 17}}), HasSubstr("synapses_per_segment"));
  EXPECT_THAT(message({{.columns = 4096}, {.cells_per_column = 17}}), HasSubstr("exceed 2048"));
  EXPECT_THAT(message({{.active_columns = 3}, {}}), HasSubstr("activation_threshold"));
}

TEST(Region, EveryRuleLearnsASequenceAndIsSurprisedByAChange) {
  for (const LearningRule rule : {LearningRule::kHtm, LearningRule::kHtmAi, LearningRule::kTplLa}) {
    RegionConfig config = DefaultRegion();
    config.temporal_memory.rule = rule;
    if (rule == LearningRule::kTplLa) config.temporal_memory.initial_permanence = 0.5;
    Region region(config, kRegionInputs);
    EXPECT_EQ(Surprises(region, "abcdef", true), "abcdef");
    for (int pass = 0; pass < 5; ++pass) Surprises(region, "abcdef", true);
    EXPECT_EQ(Surprises(region, "abcdef", false), "a");
    EXPECT_EQ(Surprises(region, "abcxef", false), "axe");
    EXPECT_EQ(Surprises(region, "abcxef", false), "axe") << "It learned with learning off.";
  }
}

TEST(Region, TplLaKeepsRulesApartAfterOnePass) {
  Region region(PaperTplLaRegion(), kRegionInputs);
  Surprises(region, "abbbc", true);
  Surprises(region, "xbbby", true);
  EXPECT_EQ(Surprises(region, "abbbc", false), "a");
  EXPECT_EQ(Surprises(region, "xbbby", false), "x");
  EXPECT_EQ(Surprises(region, "abbby", false), "ay");
  EXPECT_EQ(Surprises(region, "abbc", false), "ac");
}

TEST(Region, GrowsToItsStatedSizeAndStillLearnsThere) {
  EXPECT_LT(DefaultRegion().FullBytes(kRegionInputs), 400 << 10);
  EXPECT_LT(CompactRegion().FullBytes(kRegionInputs), 16 << 10);
  for (const RegionConfig& config : {DefaultRegion(), CompactRegion()}) {
    Region region(config, kRegionInputs);
    EXPECT_LT(HeapBytes(region), 16 << 10);
    for (int noise = 1000; noise < 3000; ++noise) region.Step(Symbol(noise), true);
    EXPECT_EQ(region.memory().segments().size(), config.temporal_memory.segments);
    EXPECT_LE(HeapBytes(region), config.FullBytes(kRegionInputs));
    EXPECT_GT(HeapBytes(region), config.FullBytes(kRegionInputs) * 0.97);
    for (int pass = 0; pass < 10; ++pass) Surprises(region, "abcdef", true);
    EXPECT_EQ(Surprises(region, "abcdef", false), "a");
  }
}

TEST(Region, GivesTheSameBytesOnEveryTargetAndAcrossARestore) {
  for (const RegionConfig& config : AllRegions()) {
    const Region blank(config, kRegionInputs);
    Region uninterrupted = blank;
    Exercise(uninterrupted, 60, 1);
    Exercise(uninterrupted, 60, 2);
    const std::string expected = Saved(uninterrupted);
    OnEveryTarget([&] {
      Region first(config, kRegionInputs);
      Exercise(first, 60, 1);
      Region second = blank;
      ASSERT_TRUE(Restore(Saved(first), second));
      Exercise(second, 60, 2);
      EXPECT_TRUE(Saved(second) == expected);
      EXPECT_LE(HeapBytes(second), config.FullBytes(kRegionInputs));
    });
  }
}

TEST(Region, DamagedBytesAreRefusedOrSafeToRun) {
  const Region blank(TinyRegion(), kRegionInputs);
  Region original = blank;
  Exercise(original, 100, 1);
  const std::string bytes = Saved(original);
  SpatialPooler pooler = original.pooler();
  const size_t pooler_bytes = Saved(pooler).size();
  Random random(1);
  int refused = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    // The pooler's part is most of the bytes, and the less delicate.
    const size_t intact = trial % 4 == 0 ? 0 : pooler_bytes;
    Region region = blank;
    if (!Restore(bytes.substr(0, intact) + Damaged(bytes.substr(intact), random), region)) {
      ++refused;
      continue;
    }
    Exercise(region, 10, trial);
    Sdr predicted;
    region.memory().PredictColumns(predicted);
    for (const uint16_t column : predicted) ASSERT_LT(column, 20);
    Region again = blank;
    ASSERT_TRUE(Restore(Saved(region), again)) << "trial " << trial;
  }
  EXPECT_GT(refused, 300);
  EXPECT_LT(refused, 2700);
}

}  // namespace
}  // namespace engram::memory_testing
